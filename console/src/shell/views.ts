import { ChartScatter, Database, GitCompareArrows, LayoutDashboard, type LucideIcon, Shapes, Table2, Users, Workflow } from "lucide-react";
import type { ComponentType } from "react";
import { Boards } from "../boards";
import { Changes } from "../changes/changes";
import { Concepts } from "../concepts/concepts";
import { Data } from "../data/data";
import { Overview } from "../overview/overview";
import { Queries } from "../queries/queries";
import { Roles } from "../roles/roles";
import { Sources } from "../sources/sources";

export interface View {
  /** It also gets every address below this one. */
  path: string;
  title: string;
  icon: LucideIcon;
  component: ComponentType;
  /** The field of `qis` that a role must have to see it. */
  needs?: string;
  /** A field that gives a role better views, and so takes this one off its sidebar. */
  unless?: string;
}

export const views: View[] = [
  { path: "/overview", title: "Overview", icon: LayoutDashboard, component: Overview, needs: "deltas" },
  { path: "/sources", title: "Sources", icon: Database, component: Sources, needs: "deltas" },
  { path: "/changes", title: "Changes", icon: GitCompareArrows, component: Changes, needs: "deltas" },
  { path: "/queries", title: "Queries", icon: Workflow, component: Queries, needs: "design" },
  { path: "/data", title: "Data", icon: Table2, component: Data, unless: "deltas" },
  { path: "/concepts", title: "Concepts", icon: Shapes, component: Concepts, needs: "concepts" },
  { path: "/boards", title: "Boards", icon: ChartScatter, component: Boards, needs: "boards" },
  { path: "/roles", title: "Roles", icon: Users, component: Roles, needs: "roles" },
];
