import type { ReactElement, ReactNode } from "react";
import { mutate } from "swr";
import { sessions } from "../api/calls";
import { pulseOf, useFresh, usePulse } from "../api/fresh";
import { usage } from "../api/history";
import type { Schemas, Session } from "../api/types";
import { Button } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { Field } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { cost } from "../ui/format";
import { Notice } from "../ui/Notice";
import "./limits.css";

const WARN_AT = 0.8;

const dollars = (usd: number) => (usd < 0.1 ? `$${usd.toFixed(4)}` : cost(usd));

export function useDailyBudget() {
  return useFresh("budget", usage.budget, usePulse()).data;
}

interface FormProps {
  title: string;
  usd: number | null;
  save: (usd: number) => Promise<unknown>;
  children: ReactNode;
}

function BudgetForm({ title, usd, save, children }: FormProps) {
  return (
    <FormDialog title={title} action="Save" submit={(field) => save(Number(field("usd")))}>
      <p>
        {children} At 80% agentd warns. At 100% it interrupts, and the work goes on when you raise the budget.
      </p>
      <Field
        label="US dollars"
        name="usd"
        type="number"
        inputMode="decimal"
        min={0}
        step="any"
        placeholder="No budget"
        defaultValue={usd ?? ""}
      />
    </FormDialog>
  );
}

export function DailyBudget({ budget }: { budget: Schemas["Budget"] }) {
  return (
    <BudgetForm
      title="Daily budget"
      usd={budget.daily_usd}
      save={(usd) => mutate("budget", usage.setBudget(usd))}
    >
      What all sessions may cost in a day of the daemon's time zone; so far {cost(budget.today_usd)}.
    </BudgetForm>
  );
}

export function SessionBudget({ session }: { session: Session }) {
  return (
    <BudgetForm
      title="Session budget"
      usd={session.budget_usd}
      save={(budget_usd) => sessions.change(session.id, { budget_usd })}
    >
      What this session may cost in all.
      {session.usage.cost_usd === null &&
        " It has used a model without a price, for which no budget can be enforced."}
    </BudgetForm>
  );
}

interface WarningProps {
  used: number;
  usd: number;
  dialog: ReactElement;
  /** Names the budget. */
  children: ReactNode;
}

function Warning({ used, usd, dialog, children }: WarningProps) {
  if (used < WARN_AT * usd) return null;
  const spent = used >= usd;
  return (
    <Notice
      tone={spent ? "bad" : "warn"}
      actions={<Button onClick={() => openDialog(dialog)}>Raise…</Button>}
    >
      {children} is {spent ? "spent" : "nearly spent"}: {dollars(used)} of {dollars(usd)}.
      {spent && " Messages wait until you raise it."}
    </Notice>
  );
}

export function DailyWarning() {
  const budget = useDailyBudget();
  if (!budget?.daily_usd) return null;
  return (
    <Warning used={budget.today_usd} usd={budget.daily_usd} dialog={<DailyBudget budget={budget} />}>
      Today's budget
    </Warning>
  );
}

export function SessionWarning({ session }: { session: Session }) {
  // A budget counts the priced part of what was spent here, which the session's own cost need not be.
  const { id, budget_usd, accrued_usd = 0 } = session;
  const { data } = useFresh(
    budget_usd ? ["spent", id] : null,
    () => usage.report({ session_id: id }),
    pulseOf(session),
  );
  if (!budget_usd || !data) return null;
  return (
    <Warning
      used={data.total.priced_usd + accrued_usd}
      usd={budget_usd}
      dialog={<SessionBudget session={session} />}
    >
      This session's budget
    </Warning>
  );
}

/** On the home page. A session that a budget holds up is under "Needs you". */
export function HomeBudgets() {
  return (
    <div className="budget-notices stack tight">
      <DailyWarning />
    </div>
  );
}
