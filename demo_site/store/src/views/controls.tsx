import type { ComponentProps } from "react";
import { usePerform } from "./Notices";

type Performing<Tag extends "button" | "form"> = ComponentProps<Tag> & { action: string; input?: object };

export function ActionButton({ action, input, ...attributes }: Performing<"button">) {
  const perform = usePerform();
  return <button type="button" {...attributes} onClick={() => perform(action, input)} />;
}

export function ActionForm({ action, input, ...attributes }: Performing<"form">) {
  const perform = usePerform();
  return (
    <form
      {...attributes}
      onSubmit={(event) => {
        event.preventDefault();
        perform(action, input);
      }}
    />
  );
}

export function KeepShopping({ className = "link" }: { className?: string }) {
  return (
    <ActionButton id="keep-shopping" className={className} action="continue_shopping">
      Keep shopping
    </ActionButton>
  );
}
