import { FitAddon } from "@xterm/addon-fit";
import { type ITheme, Terminal } from "@xterm/xterm";
import { useEffect, useEffectEvent, useRef } from "react";
import { attachShell } from "../api/shell";
import { usePreferences } from "../app/preferences";
import { Button } from "../ui/Button";
import "@xterm/xterm/css/xterm.css";

/** What a phone's keyboard lacks. */
const extraKeys = {
  Esc: "\u001b",
  Tab: "\t",
  "^C": "\u0003",
  "^D": "\u0004",
  "↑": "\u001b[A",
  "↓": "\u001b[B",
};

interface Props {
  sessionId: string;
  id: string;
  /** The shell has ended, or may be gone. */
  changed: () => void;
}

export function Screen({ sessionId, id, changed }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const terminal = useRef<Terminal>(null);
  const onChanged = useEffectEvent(changed);

  useEffect(() => {
    const element = host.current;
    if (!element) return;
    const screen = new Terminal({
      fontFamily: getComputedStyle(element).fontFamily,
      fontSize: 12.5,
      lineHeight: 1.25,
      scrollback: 10_000,
      minimumContrastRatio: 4.5,
      theme: themeOf(element),
    });
    const fit = new FitAddon();
    screen.loadAddon(fit);
    screen.open(element);
    fit.fit();
    screen.focus();
    terminal.current = screen;

    const shell = attachShell(sessionId, id, {
      opened() {
        screen.reset(); // the scrollback is about to be sent again
        shell.resize(screen.cols, screen.rows);
      },
      output: (bytes, shown) => screen.write(bytes, shown),
      exited: (code) => screen.write(`\r\n\u001b[2m[ended with exit code ${code}]\u001b[0m\u001b[?25l`),
      closed: () => onChanged(),
    });
    screen.onData((text) => shell.write(new TextEncoder().encode(text)));
    screen.onBinary((text) => shell.write(Uint8Array.from(text, (byte) => byte.charCodeAt(0))));
    screen.onResize(({ cols, rows }) => shell.resize(cols, rows));

    const resized = new ResizeObserver(() => fit.fit());
    resized.observe(element);
    const recolour = () => {
      screen.options.theme = themeOf(element);
    };
    const system = matchMedia("(prefers-color-scheme: dark)");
    system.addEventListener("change", recolour);
    const unsubscribe = usePreferences.subscribe(recolour);

    return () => {
      unsubscribe();
      system.removeEventListener("change", recolour);
      resized.disconnect();
      shell.detach();
      screen.dispose();
    };
  }, [sessionId, id]);

  return (
    <>
      <div className="shell-screen">
        <div ref={host} />
      </div>
      <div className="shell-keys narrow-only">
        {Object.entries(extraKeys).map(([name, text]) => (
          <Button
            key={name}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => terminal.current?.input(text)}
          >
            {name}
          </Button>
        ))}
      </div>
    </>
  );
}

/** xterm.js wants plain colours, so the browser is asked to resolve the design tokens. */
function themeOf(element: HTMLElement): ITheme {
  const token = (name: string) => {
    element.style.color = `var(--${name})`;
    return getComputedStyle(element).color;
  };
  const [red, green, yellow, blue, magenta, cyan] = ["bad", "good", "warn", "accent", "magenta", "cyan"].map(
    token,
  );
  return {
    background: token("surface"),
    foreground: token("text"),
    cursor: token("text"),
    cursorAccent: token("surface"),
    selectionBackground: token("line-strong"),
    ...{ red, green, yellow, blue, magenta, cyan },
    ...{ brightRed: red, brightGreen: green, brightYellow: yellow },
    ...{ brightBlue: blue, brightMagenta: magenta, brightCyan: cyan },
  };
}
