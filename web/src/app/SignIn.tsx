import { create } from "zustand";
import { daemon } from "../api/calls";
import { useAuth } from "../api/client";
import { CodeBlock } from "../text/Code";
import { Button } from "../ui/Button";
import { Field } from "../ui/Field";
import { Notice } from "../ui/Notice";
import { messageOf } from "../ui/toast";
import { Logo } from "./Logo";

const useRefusal = create(() => ({ reason: "" }));

async function signIn(token: string) {
  await daemon.checkToken(token); // a link with a wrong token must not replace a good one
  useAuth.setState({ token });
}

function report(signingIn: Promise<void>): Promise<void> {
  return signingIn.then(() => "", messageOf).then((reason) => useRefusal.setState({ reason }));
}

/** Takes a token or a single-use code from the address, and removes it from there. */
export async function signInFromAddress() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const [token, code] = [fragment.get("token"), fragment.get("code")];
  if (token || code) history.replaceState(null, "", location.pathname + location.search);
  if (token) await report(signIn(token));
  else if (code) await report(daemon.exchange(code).then(({ token }) => useAuth.setState({ token })));
}

export function SignIn() {
  const { reason } = useRefusal();
  return (
    <main className="sign-in stack">
      <Logo />
      <h1>Sign in to agentd</h1>
      <p className="muted">Run this on the machine where agentd runs. It opens a link that signs you in.</p>
      <CodeBlock code="agentd open" />
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          report(signIn(String(new FormData(event.currentTarget).get("token")).trim()));
        }}
      >
        <Field label="Or paste a token" name="token" type="password" required />
        {reason && <Notice tone="bad">{reason}</Notice>}
        <Button type="submit">Sign in</Button>
      </form>
    </main>
  );
}
