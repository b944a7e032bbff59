import { ImagePlus, X } from "lucide-react";
import { type ComponentProps, type ReactNode, useRef, useState } from "react";
import { IconButton } from "../ui/Button";
import { attempt, toast } from "../ui/toast";
import type { Draft } from "./draft";
import { IMAGE_TYPES, imageAddress, readImages } from "./images";
import "./composer.css";

interface Props {
  draft: Draft;
  takesImages: boolean;
  field: ComponentProps<"textarea">;
  /** Floats by the box. */
  popup?: ReactNode;
  /** The two ends of the bar under the text. */
  settings: ReactNode;
  actions?: ReactNode;
}

/** A box for writing a prompt, into which images can be pasted or dropped. */
export function PromptBox({ draft, takesImages, field, popup, settings, actions }: Props) {
  const [dropping, setDropping] = useState(false);
  const chooser = useRef<HTMLInputElement>(null);

  function attach(files: FileList | null) {
    if (!takesImages) return toast("This agent does not take images.", "bad");
    attempt(
      readImages([...(files ?? [])], draft.images).then((added) =>
        draft.setImages([...draft.images, ...added]),
      ),
    );
  }

  return (
    <fieldset
      className={dropping ? "prompt-box dropping" : "prompt-box"}
      onDragOver={(event) => {
        if (!event.dataTransfer.types.includes("Files")) return;
        event.preventDefault();
        setDropping(true);
      }}
      onDragLeave={() => setDropping(false)}
      onDrop={(event) => {
        setDropping(false);
        if (event.dataTransfer.files.length === 0) return;
        event.preventDefault();
        attach(event.dataTransfer.files);
      }}
    >
      {popup}
      {draft.images.length > 0 && (
        <div className="attachments row wrap">
          {draft.images.map((image, i) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: an attachment has no state, and two may be equal
            <div key={i} className="attachment">
              <img src={imageAddress(image)} alt={`Attachment ${i + 1}`} />
              <IconButton
                icon={X}
                label={`Remove attachment ${i + 1}`}
                onClick={() => draft.setImages(draft.images.toSpliced(i, 1))}
              />
            </div>
          ))}
        </div>
      )}
      <textarea
        {...field}
        value={draft.text}
        onChange={(event) => {
          draft.setText(event.target.value);
          field.onChange?.(event);
        }}
        onPaste={(event) => {
          // Text that is copied from a document often comes with a picture of itself.
          if (event.clipboardData.files.length === 0 || event.clipboardData.types.includes("text/rtf"))
            return;
          event.preventDefault();
          attach(event.clipboardData.files);
        }}
      />
      <div className="prompt-bar">
        <div className="prompt-settings">{settings}</div>
        {takesImages && (
          <IconButton icon={ImagePlus} label="Attach images" onClick={() => chooser.current?.click()} />
        )}
        {actions}
      </div>
      <input
        ref={chooser}
        type="file"
        accept={IMAGE_TYPES.join()}
        multiple
        hidden
        onChange={(event) => {
          attach(event.target.files);
          event.target.value = "";
        }}
      />
    </fieldset>
  );
}
