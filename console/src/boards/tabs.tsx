import { Link, useLocation } from "wouter";

const tabs = { "/boards": "Boards", "/boards/queries": "Continual queries" };

export function BoardTabs() {
  const [path] = useLocation();
  return (
    <nav className="tabs" aria-label="Tabs">
      {Object.entries(tabs).map(([href, title]) => (
        <Link key={href} href={href} aria-current={href === path ? "page" : undefined}>
          {title}
        </Link>
      ))}
    </nav>
  );
}
