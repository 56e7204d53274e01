import { useEffect, useState } from "react";

const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
const full = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

function since(moment: Date, now: number): string {
  const minutes = Math.trunc((moment.getTime() - now) / 60_000);
  if (minutes === 0) return "just now";
  if (Math.abs(minutes) < 60) return relative.format(minutes, "minute");
  return Math.abs(minutes) < 24 * 60 ? relative.format(Math.trunc(minutes / 60), "hour") : full.format(moment);
}

/** A moment: "5 minutes ago" within a day, and otherwise its date. */
export function Time({ at }: { at: string }) {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick((n) => n + 1), 30_000);
    return () => clearInterval(timer);
  }, []);
  const moment = new Date(at);
  return (
    <time className="nowrap" dateTime={at} title={full.format(moment)}>
      {since(moment, Date.now())}
    </time>
  );
}
