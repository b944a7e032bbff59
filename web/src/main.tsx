import "./ui/tokens.css";
import "./ui/base.css";
import "./ui/controls.css";
import "./ui/layers.css";
import "./ui/page.css";
import "./ui/data.css";
import "./text/text.css";

import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./app/App";
import { applyTheme } from "./app/preferences";
import { signInFromAddress } from "./app/SignIn";

applyTheme();
await signInFromAddress();
window.addEventListener("hashchange", signInFromAddress);

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
