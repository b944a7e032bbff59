import { Compass, Unplug } from "lucide-react";
import { lazy, useEffect } from "react";
import { mutate, SWRConfig } from "swr";
import { Link, Route, Switch } from "wouter";
import { useAuth } from "../api/client";
import { followOverview, useLiveOverview, useOverview } from "../api/live";
import { deliverOutbox } from "../composer/outbox";
import { forgetErased } from "../session/forgetErased";
import { Boundary } from "../ui/Boundary";
import { DialogHost } from "../ui/Dialog";
import { Explained } from "../ui/Explained";
import { ignoreRepeats } from "../ui/once";
import { Empty, Page } from "../ui/Page";
import { RemedyContext } from "../ui/remedy";
import { Toasts } from "../ui/Toasts";
import { Attention } from "./Attention";
import { listenForKeys } from "./commands";
import { features } from "./features";
import { GlobalCommands } from "./GlobalCommands";
import { Sidebar } from "./Sidebar";
import { SignIn } from "./SignIn";
import { FeaturesContext } from "./useFeatures";
import "./app.css";

// Only History polls: streams say when something has changed.
const fetching = { revalidateOnFocus: false, shouldRetryOnError: false };

const RemedyButton = lazy(() => import("./RemedyButton"));

export function App() {
  const { token } = useAuth();
  return (
    <SWRConfig value={fetching}>
      <FeaturesContext value={features}>
        <RemedyContext value={RemedyButton}>{token ? <Shell key={token} /> : <SignIn />}</RemedyContext>
      </FeaturesContext>
    </SWRConfig>
  );
}

function Shell() {
  useEffect(followOverview, []);
  useEffect(listenForKeys, []);
  useEffect(ignoreRepeats, []);
  useEffect(forgetErased, []);

  const epoch = useLiveOverview((live) => live.epoch);
  useEffect(() => {
    if (epoch > 0) deliverOutbox();
    if (epoch > 1) mutate(() => true); // the daemon is back, and any answer may be stale
  }, [epoch]);

  return (
    <div className="shell">
      <Sidebar />
      <main className="fill">
        <Banners />
        <Switch>
          {features.pages.map(({ path, component: Content }) => (
            <Route key={path} path={path}>
              <Boundary key={path}>
                <Content />
              </Boundary>
            </Route>
          ))}
          <Route component={NotFound} />
        </Switch>
      </main>
      <DialogHost />
      <Toasts />
      <GlobalCommands />
      <Attention />
    </div>
  );
}

function Banners() {
  const away = useLiveOverview((live) => live.link === "away");
  const alerts = useOverview((overview) => overview.alerts);
  if (away) {
    return (
      <p className="banner row" role="alert">
        <Unplug />
        agentd is not answering. What you send is kept, and delivered when it is back.
      </p>
    );
  }
  return Object.values(alerts).map(({ id, message }) => (
    <p key={id} className="banner row" role="alert">
      <span>
        <Explained text={message} />
      </span>
    </p>
  ));
}

function NotFound() {
  return (
    <Page title="Not found">
      <Empty icon={Compass} title="There is nothing at this address">
        <Link href="/" className="button">
          Go home
        </Link>
      </Empty>
    </Page>
  );
}
