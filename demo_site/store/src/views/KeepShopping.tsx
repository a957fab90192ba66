import { usePerform } from "./Notices";

export function KeepShopping({ className = "link" }: { className?: string }) {
  const perform = usePerform();
  return (
    <button
      id="keep-shopping"
      type="button"
      className={className}
      onClick={() => perform("continue_shopping")}
    >
      Keep shopping
    </button>
  );
}
