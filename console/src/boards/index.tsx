import { Page } from "../ui/page";
import { Empty } from "../ui/states";

export function Boards() {
  return (
    <Page title="Boards">
      <Empty title="Boards are not built yet" />
    </Page>
  );
}

/** Shown with no login and no sidebar. */
export const SharedBoard = Boards;
