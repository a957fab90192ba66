"""Apps that declare their actions and state in a manifest, and the hub through which they are reached."""
