// What a subscription still allows, where the agent's CLI reports it.
import { ArrowRightLeft } from "lucide-react";
import { useAgents } from "../api/queries";
import type { Quota, Session } from "../api/types";
import { changeSettings } from "../session/Pickers";
import { Button } from "../ui/Button";
import { Gauge } from "../ui/Gauge";
import { Menu, MenuActions, MenuSeparator } from "../ui/Menu";
import { Meter } from "../ui/Meter";
import { Notice } from "../ui/Notice";
import "./limits.css";

/** From here on a quota is worth a notice. */
const NEARLY_USED = 90;

/** The windows that have not been reset since they were reported, the fullest first. */
export function currentQuotas({ quotas = [] }: Session): Quota[] {
  return quotas
    .filter(({ resets_at }) => !resets_at || Date.parse(resets_at) > Date.now())
    .sort((a, b) => b.used_percent - a.used_percent);
}

function reset({ resets_at }: Quota): string {
  if (!resets_at) return "";
  const time = new Date(resets_at);
  const day =
    time.toDateString() === new Date().toDateString()
      ? {}
      : ({ weekday: "short", day: "numeric", month: "short" } as const);
  return `resets ${time.toLocaleString(undefined, { ...day, hour: "numeric", minute: "2-digit" })}`;
}

export function QuotaMeters({ quotas }: { quotas: Quota[] }) {
  return quotas.map((quota) => (
    <div key={quota.name} className="quota">
      <div className="row small">
        <span className="grow truncate">{quota.name}</span>
        <span className="muted figure">
          {[`${Math.round(quota.used_percent)}% used`, reset(quota)].filter(Boolean).join(" · ")}
        </span>
      </div>
      <Meter label={quota.name} percent={quota.used_percent} limit />
    </div>
  ));
}

/** The real agents that could go on with a session as it is set. */
function useOtherAgents(session: Session) {
  const others = useAgents()?.filter(
    ({ name, found, scripted, capabilities }) =>
      found && !scripted && name !== session.agent && capabilities.modes.includes(session.mode),
  );
  return (others ?? []).map(({ name }) => ({
    label: `Continue with ${name}`,
    icon: ArrowRightLeft,
    run: () => changeSettings(session)({ agent: name }),
  }));
}

export function QuotaGauge({ session }: { session: Session }) {
  const others = useOtherAgents(session);
  const quotas = currentQuotas(session);
  if (!quotas[0]) return null;
  return (
    <Menu
      trigger={
        <button type="button" className="vital row">
          <Gauge label="quota" percent={quotas[0].used_percent} />
        </button>
      }
    >
      <div className="quotas">
        <QuotaMeters quotas={quotas} />
      </div>
      {others.length > 0 && <MenuSeparator />}
      <MenuActions actions={others} />
    </Menu>
  );
}

export function QuotaNotice({ session }: { session: Session }) {
  const others = useOtherAgents(session);
  const [fullest] = currentQuotas(session);
  if (!fullest || fullest.used_percent < NEARLY_USED) return null;
  const actions = others.map(({ label, run }) => (
    <Button key={label} onClick={run}>
      {label}
    </Button>
  ));
  return (
    <Notice tone={fullest.used_percent < 100 ? "warn" : "bad"} actions={actions}>
      {session.agent} has used {Math.round(fullest.used_percent)}% of its quota ({fullest.name}).
      {fullest.resets_at && ` It ${reset(fullest)}.`}
    </Notice>
  );
}
