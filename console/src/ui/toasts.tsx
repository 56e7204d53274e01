import { useEffect, useState } from "react";

const channel = new EventTarget();

/** Tells the user, for a few seconds, of something that has happened. */
export function toast(message: string): void {
  channel.dispatchEvent(new CustomEvent("toast", { detail: message }));
}

export function Toasts() {
  const [shown, setShown] = useState<string[]>([]);
  useEffect(() => {
    const show = (event: Event) => {
      const message = (event as CustomEvent<string>).detail;
      const others = (messages: string[]) => messages.filter((other) => other !== message);
      setShown((messages) => [...others(messages), message].slice(-3));
      setTimeout(() => setShown(others), 5000);
    };
    channel.addEventListener("toast", show);
    return () => channel.removeEventListener("toast", show);
  }, []);
  return (
    <div className="toasts" aria-live="polite">
      {shown.map((message) => (
        <p key={message}>{message}</p>
      ))}
    </div>
  );
}
