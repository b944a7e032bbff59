import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";

export function NavLink({ href, title, children }: { href: string; title?: string; children: ReactNode }) {
  const [path] = useLocation();
  const current = path === href || path.startsWith(`${href}/`);
  return (
    <Link href={href} title={title} className="nav-item row" aria-current={current ? "page" : undefined}>
      {children}
    </Link>
  );
}
