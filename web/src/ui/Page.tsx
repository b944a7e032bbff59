import { type LucideIcon, PanelLeft } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { create } from "zustand";
import { IconButton } from "./Button";

/** On a narrow screen the sidebar is a drawer, which every page's header opens. */
export const useDrawer = create(() => ({ open: false }));

/** What is on screen, for the tab's title and so for bookmarks. */
export const useShown = create(() => ({ name: "" }));

export function useShownAs(name: string | false) {
  useEffect(() => {
    if (name !== false) useShown.setState({ name });
  }, [name]);
}

export function PageHeader({ children }: { children: ReactNode }) {
  return (
    <header className="page-header row">
      <IconButton
        className="drawer-opener narrow-only"
        icon={PanelLeft}
        label="Open the sidebar"
        onClick={() => useDrawer.setState({ open: true })}
      />
      {children}
    </header>
  );
}

/** A whole page: a header with a title and actions, over a body that scrolls. */
export function Page({
  title,
  actions,
  children,
}: {
  title: string;
  actions?: ReactNode;
  children: ReactNode;
}) {
  useShownAs(title);
  return (
    <div className="fill">
      <PageHeader>
        <h1 className="grow truncate">{title}</h1>
        {actions}
      </PageHeader>
      <div className="page-body">{children}</div>
    </div>
  );
}

export function Section({ title, count, children }: { title: string; count?: number; children: ReactNode }) {
  return (
    <section className="section" aria-label={title}>
      <h2 className="row">
        {title}
        {count !== undefined && <span className="badge">{count}</span>}
      </h2>
      {children}
    </section>
  );
}

/** Stands where something is on its way. It appears after a moment, so that a quick answer shows no flash of it. */
export function Loading({ children }: { children: string }) {
  return (
    <div className="empty stack tight loading" role="status">
      <p>{children}</p>
    </div>
  );
}

/** Stands where there is nothing to show, and says what to do about that. */
export function Empty({
  icon: Icon,
  title,
  children,
}: {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
}) {
  return (
    <div className="empty stack tight">
      <Icon />
      <h2>{title}</h2>
      {children}
    </div>
  );
}
