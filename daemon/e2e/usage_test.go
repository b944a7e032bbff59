package e2e

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
	"agentd/providers"
)

func microdollars(usd *float64) int {
	if usd == nil {
		return -1
	}
	return int(math.Round(*usd * 1e6))
}

func TestUsageIsSummedAndOutlivesItsSession(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	kept, deleted := p.Session("demo", harness.Fields{"mode": "full"}), p.Session("demo")
	kept.Turn("@bash echo 12345")
	kept.Turn("@say two")
	deleted.Turn("@say three")
	d.Do("DELETE", deleted.Route(""), nil).OK()

	for by, items := range map[string]int{"project": 1, "session": 2, "model": 1} {
		report := harness.Get[wire.UsageReport](d, "/usage?by="+by)
		equal(t, "by "+by, []int{len(report.Items), int(report.Total.InputTokens), microdollars(report.Total.CostUSD)}, []int{items, 300, 6000})
	}
	last := kept.Entries().Last().Time
	for _, name := range []string{"Pacific/Kiritimati", "Pacific/Pago_Pago"} { // never on the same day
		zone, err := time.LoadLocation(name)
		harness.Must(t, err)
		days := harness.Get[wire.UsageReport](d, "/usage?session_id="+kept.ID+"&tz="+name).Items
		equal(t, "the day in "+name, days[len(days)-1].Key, last.In(zone).Format(time.DateOnly))
	}
	d.Do("GET", "/usage?tz=Mars", nil).Refused("invalid_zone", "Mars")
	tools := harness.List[wire.ToolUsage](d, "/usage/tools")
	if len(tools) != 1 || tools[0].Tool != "Bash" || tools[0].Calls != 1 || tools[0].InputBytes == 0 || tools[0].OutputBytes < 5 {
		t.Errorf("tools = %+v", tools)
	}
	p.Run("usage", "--by", "session").OK("(deleted)", "total")
}

func TestBudgetsWarnThenHoldUntilRaised(t *testing.T) {
	t.Parallel()
	for name, set := range map[string]func(d *harness.Daemon, s *harness.Session, usd string){
		"session": func(d *harness.Daemon, s *harness.Session, usd string) {
			d.Run("session", "set", s.ID, "--budget", usd).OK()
		},
		"daily": func(d *harness.Daemon, _ *harness.Session, usd string) { d.Run("budget", usd).OK() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := harness.New(t).AtNoon()
			d.Start()
			s := d.Project().Session("demo")
			set(d, s, "0.0024") // a scripted turn costs 0.002
			s.Send("@say one")
			s.AwaitEntry(providers.System, "over 80%")
			s.Send("@say two")
			s.AwaitEntry(providers.System, "Out of budget")
			equal(t, "the held message", s.Send("@say three").State, wire.MessageQueued)
			d.Restart()
			contains(t, "the reason", s.Await(wire.SessionQueued).StatusReason, "budget", "raise")
			set(d, s, "1")
			s.AwaitEntry(providers.Assistant, "three")
			equal(t, "notices", len(s.Entries().With("Out of budget")), 1)

			s.Restart(nil)
			set(d, s, "0.0024")
			s.Send("@say four")
			s.AwaitEntry(providers.System, "budget of $0.0024")
		})
	}
}

func TestTheDailyBudgetThatWasChangedLastHolds(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, "daily_budget_usd = 10")
	d.Run("budget", "500").OK()
	for _, step := range []struct{ configured, want float64 }{{10, 500}, {20, 20}, {10, 10}} {
		d.Configure(fmt.Sprint("daily_budget_usd = ", step.configured))
		d.Restart()
		equal(t, "the budget", *harness.Get[wire.Budget](d, "/budget").DailyUSD, step.want)
	}
}

func TestBudgetInterruptsATurn(t *testing.T) {
	t.Parallel()
	for _, agent := range []string{"claude", "codex"} {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			s := harness.Start(t).Project().Session(agent)
			s.Set(harness.Fields{"budget_usd": 0.00001})
			s.Send("@bash echo first @then @hold never")
			s.AwaitEntry(providers.System, "Out of budget")
			equal(t, "the outcome", s.Finish().Outcome(), providers.Interrupted)
			if cost := microdollars(s.Info().Usage.CostUSD); cost <= 0 {
				t.Errorf("the interrupted turn cost %d microdollars", cost)
			}
		})
	}
}

func TestARaisedBudgetLetsTheInterruptedTurnGoOn(t *testing.T) {
	t.Parallel()
	d := harness.New(t).AtNoon()
	d.Start()
	p := d.Project()
	s := p.Session("claude")
	needs := func() (all []string) {
		for _, item := range harness.Get[wire.Report](d, p.Route("/report")).Needs() {
			all = append(all, string(item.Need))
		}
		return all
	}
	awaitNeed := func(want wire.Need) {
		harness.Eventually(t, "the need for "+string(want), func() bool { return slices.Equal(needs(), []string{string(want)}) })
	}
	s.Set(harness.Fields{"budget_usd": 0.00001})
	s.Send("@bash echo first @then @hold later")
	awaitNeed(wire.NeedBudget)

	d.Restart()
	d.Run("budget", "0.00001").OK()
	s.Set(harness.Fields{"budget_usd": 5})
	awaitNeed(wire.NeedDailyBudget)
	equal(t, "messages while the other budget is spent", len(s.Entries().Of(providers.User)), 1)
	d.Run("budget", "5").OK()
	s.AwaitEntry(providers.User, "the user has raised it")
	equal(t, "what is needed", len(needs()), 0)
}

func TestAnUnpricedModelCostsUnknownUntilItIsConfigured(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, "[prices.house-model]\ninput = 1000\noutput = 0")
	p := d.Project()
	priced := p.Session("codex", harness.Fields{"model": "house-model"})
	used := priced.Turn("@say one").Of(providers.TurnEnd).Last().Usage
	equal(t, "the configured price", microdollars(used.CostUSD), int(used.InputTokens+used.CacheReadTokens)*1000)

	unpriced := p.Session("codex", harness.Fields{"model": "mystery"})
	unpriced.Set(harness.Fields{"budget_usd": 1})
	unpriced.Send("@say two")
	unpriced.AwaitEntry(providers.System, "cannot be enforced")
	total := harness.Get[wire.UsageReport](d, "/usage").Total
	equal(t, "the total and its priced part", []int{microdollars(total.CostUSD), microdollars(&total.PricedUSD)}, []int{-1, microdollars(used.CostUSD)})
	d.Run("usage", "--by", "model").OK("mystery", "unknown")
}

func TestAnAdvisorIsBilledLiveAndInATerminal(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	opus := func(s *harness.Session) []int {
		for _, sum := range harness.Get[wire.UsageReport](d, "/usage?by=model&session_id="+s.ID).Items {
			if sum.Key == "claude-opus-4-1" {
				return []int{int(sum.OutputTokens), microdollars(sum.CostUSD)}
			}
		}
		return nil
	}
	live := p.Session("claude")
	live.Turn("@advise claude-opus-4-1")
	equal(t, "the advisor's tokens and cost, live", opus(live), []int{8000, 600_000})
	outside(d, "claude", p.Path, "", "@advise claude-opus-4-1")
	equal(t, "and mirrored", opus(sessionWith(d, "advised", live.ID)), []int{8000, 600_000})
}
