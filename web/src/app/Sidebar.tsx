import { Bell, BellOff, Keyboard, Search, Settings2, SquarePen } from "lucide-react";
import { useEffect, useRef } from "react";
import { useNeedCount } from "../api/needs";
import { useDaemon } from "../api/queries";
import { Importing } from "../history/Importing";
import { openNewSession } from "../launch/NewSession";
import { IconButton } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { Menu, MenuItem, MenuOptions, MenuSeparator, type Option } from "../ui/Menu";
import { useDrawer } from "../ui/Page";
import { keyName, keys } from "./keys";
import { Logo } from "./Logo";
import { pageLinks } from "./links";
import { NavLink } from "./NavLink";
import { Palette } from "./Palette";
import { ProjectTree } from "./ProjectTree";
import { type Theme, toggleNotifications, usePreferences } from "./preferences";
import { Shortcuts } from "./Shortcuts";
import { useFeatures } from "./useFeatures";

const closeDrawer = () => useDrawer.setState({ open: false });

export function Sidebar() {
  const { pages } = useFeatures();
  const { open } = useDrawer();
  const daemon = useDaemon();
  const count = useNeedCount();
  const nav = useRef<HTMLElement>(null);
  useEffect(() => {
    if (open) nav.current?.querySelector("a")?.focus();
  }, [open]);

  return (
    <>
      {open && (
        <button
          type="button"
          className="scrim narrow-only"
          aria-label="Close the sidebar"
          onClick={closeDrawer}
        />
      )}
      <nav
        ref={nav}
        className={open ? "sidebar stack open" : "sidebar stack"}
        aria-label="Sidebar"
        onKeyDown={(event) => event.key === "Escape" && closeDrawer()}
        onClick={(event) => (event.target as Element).closest("a, [data-leaves]") && closeDrawer()}
      >
        <div className="sidebar-head row">
          <Logo />
          <strong>agentd</strong>
          <span
            className="muted grow truncate"
            title={daemon && `agentd ${daemon.version} on ${daemon.hostname}`}
          >
            {daemon?.hostname}
          </span>
          <Preferences />
        </div>
        <button type="button" className="nav-item row" data-leaves onClick={() => openNewSession()}>
          <SquarePen />
          <span className="grow">New session</span>
          <kbd className="wide-only">{keyName(keys.create)}</kbd>
        </button>
        <button type="button" className="nav-item row" data-leaves onClick={() => openDialog(<Palette />)}>
          <Search />
          <span className="grow">Search</span>
          <kbd className="wide-only">{keyName(keys.palette)}</kbd>
        </button>
        {pageLinks(pages).map(({ href, label, icon: Icon }) => (
          <NavLink key={href} href={href}>
            <Icon />
            <span className="grow">{label}</span>
            {href === "/" && count > 0 && <span className="count">{count}</span>}
          </NavLink>
        ))}
        <ProjectTree />
        <Importing />
      </nav>
    </>
  );
}

const themes: Option<Theme>[] = [
  { value: "system", label: "System" },
  { value: "light", label: "Light" },
  { value: "dark", label: "Dark" },
];

function Preferences() {
  const { theme, notify } = usePreferences();
  return (
    <Menu trigger={<IconButton icon={Settings2} label="Preferences" />}>
      <MenuOptions
        label="Theme"
        options={themes}
        value={theme}
        onChange={(theme) => usePreferences.setState({ theme })}
      />
      <MenuSeparator />
      <MenuItem icon={notify ? BellOff : Bell} onSelect={toggleNotifications}>
        Turn notifications {notify ? "off" : "on"}
      </MenuItem>
      <MenuItem icon={Keyboard} onSelect={() => openDialog(<Shortcuts />)}>
        Keyboard shortcuts
      </MenuItem>
    </Menu>
  );
}
