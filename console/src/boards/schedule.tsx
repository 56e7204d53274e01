import { useState } from "react";
import { Field } from "../ui/controls";
import { count } from "../ui/words";
import type { Definition } from "./model";
import { optionsOf, Pick } from "./pick";

const usual: Record<string, string> = {
  "@every 5s": "Every 5 seconds",
  "@every 1m": "Every minute",
  "@every 15m": "Every 15 minutes",
  "@every 1h": "Every hour",
  daily: "Once a day",
  weekly: "Once a week",
  monthly: "Once a month",
};

const timed = { "*": "Every day at a set time", "1-5": "Every weekday at a set time" };
type Days = keyof typeof timed;

/** The days and the time of a cron line that is simple enough to pick. */
function timeOf(schedule: string): { days: Days; time: string } | undefined {
  const [, minute, hour, days] = /^(\d\d?) (\d\d?) \* \* (\*|1-5)$/.exec(schedule) ?? [];
  return minute && hour ? { days: days as Days, time: `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}` } : undefined;
}

export function scheduleWords(schedule: string, zone: string): string {
  const at = timeOf(schedule);
  if (at) return `${timed[at.days].replace("a set time", at.time)} (${zone})`;
  return usual[schedule] ?? (schedule.startsWith("@every ") ? schedule.replace("@every", "Every") : `${schedule} (${zone})`);
}

export function notifyWords({ notify, timeZone }: Definition): string {
  return {
    EACH_RUN: "After each run",
    CHANGE: "When the result changes",
    SCHEDULE: scheduleWords(notify.schedule ?? "", timeZone),
    GROWTH: `When there ${notify.growth === 1 ? "is" : "are"} ${count(notify.growth ?? 0, "more row")}`,
    CONDITION: `When ${notify.condition}`,
  }[notify.when];
}

export function endWords({ end: { until, runs, condition } }: Definition): string {
  const ends = [until && `after ${until}`, runs && `after ${count(runs, "run")}`, condition && `when ${condition}`].filter(Boolean);
  return ends.length === 0 ? "Never" : ends.join(", or ").replace(/^./, (first) => first.toUpperCase());
}

export function SchedulePick({ label, value, onChange }: { label: string; value: string; onChange(value: string): void }) {
  const at = timeOf(value);
  const [written, setWritten] = useState(!at && !(value in usual));
  const lineOf = (days: string, time: string) => `${time.split(":").reverse().map(Number).join(" ")} * * ${days}`;
  const choose = (choice: string | null) => {
    setWritten(choice === "other");
    if (choice && choice !== "other") onChange(choice in timed ? lineOf(choice, at?.time ?? "09:00") : choice);
  };
  return (
    <>
      <Pick
        label={label}
        value={written ? "other" : (at?.days ?? value)}
        options={optionsOf({ ...usual, ...timed, other: "Another schedule" })}
        onChange={choose}
      />
      {written && (
        <Field label="Schedule" hint="Such as @every 90s, or the cron line 0 6 1 * *.">
          <input required value={value} onChange={(event) => onChange(event.target.value)} />
        </Field>
      )}
      {!written && at && (
        <Field label="At">
          <input
            type="time"
            required
            value={at.time}
            onChange={(event) => event.target.value && onChange(lineOf(at.days, event.target.value))}
          />
        </Field>
      )}
    </>
  );
}
