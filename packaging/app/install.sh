#!/bin/sh
# Installs the app in this folder for the current user. With --uninstall, removes it and keeps the recordings.
set -eu
name=webmcp-inspector
here=$(cd "$(dirname "$0")" && pwd -P)
data=${XDG_DATA_HOME:-$HOME/.local/share}
app=$HOME/.local/lib/$name
command=$HOME/.local/bin/$name
entry=$data/applications/$name.desktop
icon=$data/icons/hicolor/scalable/apps/$name.svg
file_type=$data/mime/packages/$name.xml

fail() {
    echo "$1" >&2
    exit 2
}

command_is_ours() {
    [ "$(readlink "$command")" = "$app/$name" ]
}

install_app() {
    [ -x "$here/$name" ] || fail "There is no app in $here. Run \`make app\`, then dist/$name/install.sh."
    # A desktop entry quotes a path with spaces, but these need escapes that launchers read differently.
    case $app in *[\"\`\$\\%\|\&]*) fail "A desktop entry cannot name $app. Run $here/$name where it is." ;; esac
    for file in "$app" "$command" "$entry" "$icon" "$file_type"; do mkdir -p "$(dirname "$file")"; done

    cp "$here/$name.svg" "$icon"
    cp "$here/$name.xml" "$file_type"
    # A desktop's PATH often lacks ~/.local/bin.
    sed "s|^Exec=$name|Exec=\"$app/$name\"|" "$here/$name.desktop" >"$entry"
    # Copied aside first, so that a full disk leaves the earlier version working.
    rm -rf "$app.partial"
    cp -RP "$here" "$app.partial"
    rm -rf "$app"
    mv "$app.partial" "$app"

    if [ -e "$command" ] && ! command_is_ours; then
        echo "$command belongs to another install, and is left alone. This one is $app/$name."
    else
        ln -sf "$app/$name" "$command"
    fi
    echo "WebMCP Inspector is in your applications menu. To remove it: $app/install.sh --uninstall"
}

uninstall_app() {
    if command_is_ours; then rm "$command"; fi
    rm -rf "$app" "$entry" "$icon" "$file_type"
    echo "WebMCP Inspector is removed. Its recordings are still in $data/$name."
}

case $* in
"") install_app ;;
--uninstall) uninstall_app ;;
*) fail "usage: $0 [--uninstall]" ;;
esac
# Not every system has these two, and then it has no caches to refresh.
update-mime-database "$data/mime" 2>/dev/null || true
update-desktop-database "$data/applications" 2>/dev/null || true
