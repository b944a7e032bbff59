import * as Radix from "@radix-ui/react-dialog";
import { X } from "lucide-react";
import { createContext, type ReactElement, type ReactNode, use, useEffect, useState } from "react";
import { create } from "zustand";
import { IconButton } from "./Button";

interface Opened {
  id: number;
  dialog: ReactElement;
}

const useOpened = create<Opened[]>(() => []);
let opened = 0;

function replace(gone: (other: Opened) => boolean, ...instead: Opened[]) {
  useOpened.setState((all) => [...all.filter((other) => !gone(other)), ...instead], true);
}

/** Shows a component that renders a Dialog. One of another kind that is open waits under it, as it is. */
export function openDialog(dialog: ReactElement) {
  replace((other) => other.dialog.type === dialog.type, { id: ++opened, dialog });
}

/** Closes the dialog on top. */
export function closeDialog() {
  useOpened.setState((all) => all.slice(0, -1), true);
}

export function closeDialogs() {
  useOpened.setState([], true);
}

const DialogId = createContext(0);

/** Closes the component's own dialog, for work that may end under another one. */
export function useClose() {
  const own = use(DialogId);
  return () => replace(({ id }) => id === own);
}

export function DialogHost() {
  return useOpened().map(({ id, dialog }) => (
    <DialogId key={id} value={id}>
      {dialog}
    </DialogId>
  ));
}

interface Props {
  title: string;
  /** "wide" for a long form. */
  className?: string;
  /** The content is its own heading: the title is only announced. */
  bare?: boolean;
  children: ReactNode;
}

export function Dialog({ title, className = "", bare, children }: Props) {
  const close = useClose();
  const [typedIn, setTypedIn] = useState(false);

  // Radix gives the focus back to a trigger, and these dialogs have none.
  const [opener] = useState(document.activeElement);
  useEffect(
    () => () => {
      if (opener instanceof HTMLElement && useOpened.getState().length === 0) opener.focus();
    },
    [opener],
  );

  return (
    <Radix.Root open onOpenChange={close}>
      <Radix.Portal>
        <Radix.Overlay
          className="overlay"
          // Neither a stray click nor the rest of the double one that opened it closes a form.
          onMouseDown={({ target, currentTarget, detail }) =>
            target === currentTarget && detail < 2 && !typedIn && close()
          }
        >
          <Radix.Content
            className={`dialog ${className}`}
            aria-describedby={undefined}
            onChange={() => setTypedIn(!bare)}
            onInteractOutside={(event) => event.preventDefault()}
            // A field's suggestions take the first Escape.
            onEscapeKeyDown={(event) => document.querySelector(".suggestions") && event.preventDefault()}
          >
            {bare ? (
              <Radix.Title className="unseen">{title}</Radix.Title>
            ) : (
              <div className="row">
                <Radix.Title className="grow">{title}</Radix.Title>
                <IconButton icon={X} label="Close" tabIndex={-1} onClick={close} />
              </div>
            )}
            {children}
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}
