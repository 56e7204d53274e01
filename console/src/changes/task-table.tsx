import { Link } from "wouter";
import { Badge, Status } from "../ui/badge";
import { Time } from "../ui/time";
import { subjectOf, type Task, taskAddress } from "./deltas";

export function TaskTable({ label, tasks }: { label: string; tasks: Task[] }) {
  return (
    <table aria-label={label}>
      <tbody>
        {tasks.map((task) => (
          <tr key={taskAddress(task)}>
            <th className="grow">
              <Link href={taskAddress(task)}>{subjectOf(task)}</Link>
              {task.delta && (
                <p className="muted small">
                  Version {task.delta.version} · <Time at={task.delta.at} />
                </p>
              )}
            </th>
            <td className="number">
              <TaskKind task={task} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function TaskKind({ task: { kind, delta } }: { task: Task }) {
  return kind === "REPLACED" && !delta ? <Badge tone="warn">Waits for an admin</Badge> : <Status of={kind} />;
}
