import "./shell.css";
import { Braces, LogIn, LogOut } from "lucide-react";
import { useEffect, useRef } from "react";
import { Link, Redirect, useLocation } from "wouter";
import { credential, signOut } from "../api/credential";
import { Boundary } from "../ui/boundary";
import { Page } from "../ui/page";
import { Callout, Empty } from "../ui/states";
import { Login } from "./login";
import { usePulse } from "./pulse";
import { fetchSession, useSession } from "./session";
import { type View, views } from "./views";

export function Shell() {
  const { role, can } = useSession();
  const [path] = useLocation();
  const { reachable } = usePulse();
  const allowed = views.filter((view) => !view.needs || can(view.needs));
  const listed = allowed.filter((view) => !view.unless || !can(view.unless));
  const current = views.find((view) => path === view.path || path.startsWith(`${view.path}/`));

  // The keyboard goes on from a view that was just opened, as it would on a new page.
  const main = useRef<HTMLElement>(null);
  const last = useRef(current);
  useEffect(() => {
    if (last.current && last.current !== current) main.current?.focus();
    last.current = current;
  }, [current]);

  if (path === "/login") return <Login check={fetchSession} next="/console" />;
  if (path === "/" && listed[0]) return <Redirect to={listed[0].path} replace />;
  return (
    <div className="shell">
      <button type="button" className="skip button" onClick={() => main.current?.focus()}>
        Skip to content
      </button>
      <Sidebar listed={listed} current={current} />
      <div className="stage">
        {!reachable && <Callout tone="bad">qis cannot be reached, so what you see may be out of date. Trying again…</Callout>}
        <main ref={main} tabIndex={-1}>
          <Boundary key={current?.path}>
            {current && allowed.includes(current) ? (
              <current.component />
            ) : (
              <Page title={current?.title ?? "Not found"}>
                <Empty title={current ? `The role ${role} cannot use this view` : "The console has no such page"} />
              </Page>
            )}
          </Boundary>
        </main>
      </div>
    </div>
  );
}

function Sidebar({ listed, current }: { listed: View[]; current?: View }) {
  const { name, role, loginsEnabled } = useSession();
  return (
    <nav className="sidebar" aria-label="Views">
      <div className="brand">
        <img src="/assets/icon.svg" alt="" />
        qis
      </div>
      {listed.map((view) => (
        <Link key={view.path} href={view.path} aria-current={view === current ? "page" : undefined}>
          <view.icon />
          {view.title}
        </Link>
      ))}
      <div className="grow" />
      <a href="/graphiql">
        <Braces />
        GraphiQL
      </a>
      {credential() !== null ? (
        <button type="button" onClick={signOut}>
          <LogOut />
          Sign out
        </button>
      ) : (
        loginsEnabled && (
          <Link href="/login">
            <LogIn />
            Sign in
          </Link>
        )
      )}
      <p>
        {name.includes(":") && <span>{name.slice(name.indexOf(":") + 1)} · </span>}
        <strong>{role}</strong>
      </p>
    </nav>
  );
}
