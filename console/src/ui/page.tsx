import { type ReactNode, useEffect, useId } from "react";
import { Link, useLocation, useSearchParams } from "wouter";

interface PageProps {
  title: string;
  /** A link to the page that this one lies under. */
  above?: ReactNode;
  actions?: ReactNode;
  /** Take the window's height and no more, for panes that scroll by themselves. */
  fills?: boolean;
  children: ReactNode;
}

export function Page({ title, above, actions, fills, children }: PageProps) {
  useEffect(() => {
    document.title = `${title} · qis`;
  }, [title]);
  return (
    <div className={fills ? "page fills" : "page"}>
      <header>
        <h1 className="grow">
          {above}
          {above && <span className="muted"> / </span>}
          {title}
        </h1>
        {actions}
      </header>
      {children}
    </div>
  );
}

interface SectionProps {
  title: string;
  actions?: ReactNode;
  children: ReactNode;
}

/** A titled panel on a page. */
export function Card({ title, actions, children }: SectionProps) {
  const heading = useId();
  return (
    <section className="card" aria-labelledby={heading}>
      <header className="row">
        <h2 id={heading} className="grow">
          {title}
        </h2>
        {actions}
      </header>
      {children}
    </section>
  );
}

/** A titled part of a panel. */
export function Section({ title, actions, children }: SectionProps) {
  const heading = useId();
  return (
    <section className="stack tight" aria-labelledby={heading}>
      <header className="row">
        <h3 id={heading} className="grow">
          {title}
        </h3>
        {actions}
      </header>
      {children}
    </section>
  );
}

type Parameters = Record<string, string | number | null | undefined>;

/** An address in the console. Names go in the query string, where any character is safe. */
export function address(path: string, parameters: Parameters): string {
  const given = Object.entries(parameters).flatMap(([name, value]) => (value == null ? [] : [[name, String(value)]]));
  return given.length === 0 ? path : `${path}?${new URLSearchParams(given)}`;
}

/** The present address's parameters, and a way to make an address that differs in some. */
export function useAddress() {
  const [path, navigate] = useLocation();
  useSearchParams();
  // The router decodes the query string once before it parses it, which spoils a name with a % in it.
  const parameters: Record<string, string | undefined> = Object.fromEntries(new URLSearchParams(location.search));
  const changed = (changes: Parameters) => address(path, { ...parameters, ...changes });
  return { parameters, changed, navigate };
}

/** Tabs that are kept in the address. The first is the default. */
export function useTabs<Tab extends string>(tabs: Record<Tab, string>): [Tab, ReactNode] {
  const { parameters, changed } = useAddress();
  const names = Object.keys(tabs) as Tab[];
  const current = names.find((name) => name === parameters.tab) ?? (names[0] as Tab);
  const bar = (
    <nav className="tabs" aria-label="Tabs">
      {names.map((name) => (
        <Link key={name} href={changed({ tab: name })} aria-current={name === current ? "page" : undefined}>
          {tabs[name]}
        </Link>
      ))}
    </nav>
  );
  return [current, bar];
}

/** Choices under a heading, or nothing if there are none. */
export function ChoiceGroup({ title, children }: { title: string; children: ReactNode[] }) {
  if (children.length === 0) return null;
  return (
    <nav className="group" aria-label={title}>
      <h3>
        {title} · {children.length}
      </h3>
      <ul className="choices">{children}</ul>
    </nav>
  );
}

/** One entry of a `choices` list. */
export function Choice({ href, chosen, children }: { href: string; chosen: boolean; children: ReactNode }) {
  return (
    <li>
      <Link href={href} aria-current={chosen ? "true" : undefined}>
        {children}
      </Link>
    </li>
  );
}
