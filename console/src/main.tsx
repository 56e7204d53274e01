import "./ui/base.css";
import "./ui/controls.css";
import "./ui/layout.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { Route, Router, Switch } from "wouter";
import { answers } from "./api/hooks";
import { ignoreSecondClicks } from "./api/once";
import { SharedBoard } from "./boards";
import { SessionGate } from "./shell/session";
import { Shell } from "./shell/shell";
import { Toasts } from "./ui/toasts";

ignoreSecondClicks();

createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={answers}>
    <Router base="/console">
      <Switch>
        <Route path="/shared/*?" component={SharedBoard} />
        <Route>
          <SessionGate>
            <Shell />
          </SessionGate>
        </Route>
      </Switch>
    </Router>
    <Toasts />
  </QueryClientProvider>,
);
