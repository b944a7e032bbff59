import * as Radix from "@radix-ui/react-dialog";
import { X } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { create } from "zustand";
import { IconButton } from "./Button";

const useOpened = create<{ dialog: ReactNode }>(() => ({ dialog: null }));

/** Shows a component that renders a Dialog, in place of any other. */
export function openDialog(dialog: ReactNode) {
  useOpened.setState({ dialog });
}

export function closeDialog() {
  useOpened.setState({ dialog: null });
}

export function DialogHost() {
  return useOpened().dialog;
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
  // Radix gives the focus back to a trigger, and these dialogs have none.
  const [opener] = useState(document.activeElement);
  useEffect(
    () => () => {
      if (opener instanceof HTMLElement && !useOpened.getState().dialog) opener.focus();
    },
    [opener],
  );

  return (
    <Radix.Root open onOpenChange={closeDialog}>
      <Radix.Portal>
        <Radix.Overlay className="overlay">
          <Radix.Content
            className={`dialog ${className}`}
            aria-describedby={undefined}
            // A field's suggestions take the first Escape.
            onEscapeKeyDown={(event) => document.querySelector(".suggestions") && event.preventDefault()}
          >
            {bare ? (
              <Radix.Title className="unseen">{title}</Radix.Title>
            ) : (
              <div className="row">
                <Radix.Title className="grow">{title}</Radix.Title>
                <IconButton icon={X} label="Close" tabIndex={-1} onClick={closeDialog} />
              </div>
            )}
            {children}
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}
