import "./code.css";
import { Copy } from "lucide-react";
import { IconButton } from "./controls";
import { toast } from "./toasts";

/** Text to read and copy. */
export function Code({ label, children }: { label: string; children: string }) {
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(children);
      toast("Copied.");
    } catch {
      toast("The browser does not allow copying from here. Select the text instead.");
    }
  };
  return (
    <figure className="code" aria-label={label}>
      <pre>{children}</pre>
      <IconButton icon={Copy} label={`Copy ${label}`} onClick={copy} />
    </figure>
  );
}
