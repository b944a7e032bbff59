package usage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"agentd/daemon/session"
	"agentd/daemon/session/record"
	"agentd/daemon/session/view"
	"agentd/daemon/wire"
	"agentd/daemon/worker"
	"agentd/providers"
	"agentd/store"
)

// Codes of the entries that budgets write.
const (
	CodeBudgetWarning    = "budget_warning"
	CodeBudgetSpent      = "budget_spent"
	CodeBudgetUnenforced = "budget_unenforced"
)

const (
	warnAt       = 0.8
	dailySetting = "daily_budget_usd"
	sessionLimit = "session" // the id of a session's own limit; the day's is its date
)

// Sessions is what this package needs of a session.Manager.
type Sessions interface {
	Awake(ctx context.Context) ([]wire.Session, error)
	Edit(ctx context.Context, id string, change func(session.Draft) error) error
	Get(ctx context.Context, id string) (wire.Session, error)
	InterruptWork(ctx context.Context, id string) error
	LastTurn(ctx context.Context, id string, index int) (view.TurnResult, error)
	Send(ctx context.Context, id string, p wire.Prompt) (wire.Message, error)
}

// Service reports usage and enforces budgets.
type Service struct {
	// DailyChanged gets the daily budget whenever it is set.
	DailyChanged worker.Topic[float64]
	// HoldChanged gets the id of a session whose entry in Holds has changed.
	HoldChanged worker.Topic[string]

	db       *store.Store
	sessions Sessions
	prices   providers.Prices
	daily    float64               // as configured
	stops    *worker.Queue[string] // by session
	held     sync.Map              // for each message that waits for a budget, the channel that wakes it, and its session

	mu      sync.Mutex
	blocked map[string]Hold // by session: its message waits
	stopped map[string]Hold // by session: its turn was interrupted; zero until that has ended
}

// New returns a service that holds turns back as a hook, and warns and interrupts as it handles events.
func New(db *store.Store, workers *worker.Group, sessions Sessions, prices providers.Prices, dailyUSD float64) *Service {
	s := &Service{db: db, sessions: sessions, prices: prices, daily: dailyUSD, blocked: map[string]Hold{}, stopped: map[string]Hold{}}
	s.stops = worker.NewQueue(workers, worker.Options{Name: "budget-stops"}, s.followStop)
	s.stops.Add("")
	// A budget that was set under an earlier config.toml must not return if that file is changed back.
	worker.NewJob(workers, "budgets", func(ctx context.Context) error {
		return db.Write(ctx, func(tx *store.Tx) error { return tx.DeleteSettings(dailySetting, s.settingName()) })
	}).Wake()
	worker.NewJob(workers, "prices", s.reprice).Wake()
	return s
}

// Budget returns the daily budget and how much of it is used.
func (s *Service) Budget(ctx context.Context) (b wire.Budget, err error) {
	if b.DailyUSD, err = s.dailyLimit(ctx); err != nil {
		return b, err
	}
	today, err := s.Report(ctx, wire.ByModel, store.UsageFilter{Since: midnight(0)}, time.Local)
	if err != nil {
		return b, err
	}
	awake, err := s.sessions.Awake(ctx)
	b.TodayUSD = today.Total.PricedUSD
	for _, running := range awake {
		b.TodayUSD += running.AccruedUSD
	}
	return b, err
}

func midnight(daysAhead int) time.Time {
	year, month, day := time.Now().Date()
	return time.Date(year, month, day+daysAhead, 0, 0, 0, 0, time.Local)
}

func today() string { return midnight(0).Format(time.DateOnly) }

func (s *Service) dailyLimit(ctx context.Context) (*float64, error) {
	set, err := store.Get(ctx, s.db, func(tx *store.Tx) (*float64, error) { return store.Decode[*float64](tx.Setting(s.settingName())) })
	limit := *cmp.Or(set, &s.daily)
	if limit <= 0 {
		return nil, err
	}
	return &limit, err
}

// settingName ties a budget set at run time to the configured one, so that whichever was changed last holds.
func (s *Service) settingName() string { return fmt.Sprint(dailySetting, " over ", s.daily) }

// SetDailyBudget replaces the configured budget until that is changed. Zero means none.
func (s *Service) SetDailyBudget(ctx context.Context, usd float64) (wire.Budget, error) {
	err := s.db.WriteSync(ctx, func(tx *store.Tx) error { return tx.PutSetting(s.settingName(), fmt.Sprint(usd)) })
	if err != nil {
		return wire.Budget{}, err
	}
	s.SessionChanged("")
	s.DailyChanged.Publish(usd)
	return s.Budget(ctx)
}

// limit is one budget as it applies to a session.
type limit struct {
	name, id, fix string
	need          wire.Need
	used, usd     float64
}

func (l limit) spent() bool { return l.used >= l.usd }

func (l limit) String() string {
	return fmt.Sprintf("%s of %s has %s used", l.name, dollars(l.usd), dollars(l.used))
}

func dollars(usd float64) string {
	if usd < 0.1 {
		return fmt.Sprintf("$%.4f", usd)
	}
	return fmt.Sprintf("$%.2f", usd)
}

// limitsOf returns the budgets that apply to a session, and whether it has used a model without a price.
func (s *Service) limitsOf(ctx context.Context, of wire.Session) (limits []limit, unpriced bool, err error) {
	if of.BudgetUSD != nil {
		own, err := s.Report(ctx, wire.BySession, store.UsageFilter{SessionID: of.ID}, time.Local)
		if err != nil {
			return nil, false, err
		}
		limits = append(limits, limit{
			name: "the session's budget", id: sessionLimit, need: wire.NeedBudget, fix: "agentd session set " + of.ID + " --budget USD",
			used: own.Total.PricedUSD + of.AccruedUSD, usd: *of.BudgetUSD,
		})
	}
	if daily, err := s.dailyLimit(ctx); err != nil {
		return nil, false, err
	} else if daily != nil {
		b, err := s.Budget(ctx)
		if err != nil {
			return nil, false, err
		}
		limits = append(limits, limit{
			name: "the daily budget", id: today(), need: wire.NeedDailyBudget, fix: "agentd budget USD", used: b.TodayUSD, usd: *daily,
		})
	}
	return limits, of.Usage.CostUSD == nil, nil
}

// BeforeTurn implements session.TurnHook: it holds a message while a budget is spent.
func (s *Service) BeforeTurn(ctx context.Context, of wire.Session, _ record.TurnInfo, hold func(string)) error {
	if err := s.forgetStop(ctx, of.ID); err != nil { // this message goes on in its place
		return err
	}
	defer s.setHold(s.blocked, of.ID, nil)
	changed := make(chan struct{}, 1)
	s.held.Store(changed, of.ID)
	defer s.held.Delete(changed)
	for {
		spent, err := s.enforce(ctx, of.ID)
		if err != nil || spent == nil {
			return err
		}
		s.setHold(s.blocked, of.ID, new(spent.hold()))
		hold(fmt.Sprintf("%s; raise it with `%s`", spent, spent.fix))
		select {
		case <-changed:
		case <-time.After(min(time.Until(midnight(1)), time.Minute)): // a timer stands still while the machine sleeps
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// AfterTurn implements session.TurnHook. HandleEvent has already seen what the turn spent.
func (*Service) AfterTurn(context.Context, wire.Session, record.TurnInfo) error { return nil }

// SessionChanged wakes the held message or the interrupted turn of a session that has changed, or of all for "".
func (s *Service) SessionChanged(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, stopped := s.stopped[id]; stopped || id == "" {
		s.stops.Add(id)
	}
	for changed, waiting := range s.held.Range {
		if id == "" || id == waiting {
			select {
			case changed.(chan struct{}) <- struct{}{}:
			default:
			}
		}
	}
}

// HandleEvent warns and interrupts as money is spent.
func (s *Service) HandleEvent(ctx context.Context, e session.Event) error {
	if e.Kind != session.Spent {
		return nil
	}
	spent, err := s.enforce(ctx, e.SessionID)
	if err != nil || spent == nil {
		return err
	}
	awake, err := s.sessions.Awake(ctx) // the daily budget is everybody's
	for _, other := range awake {
		if other.Status == wire.SessionRunning || other.Status == wire.SessionWaiting {
			err = errors.Join(err, s.interruptIfSpent(ctx, other))
		}
	}
	return err
}

func (s *Service) interruptIfSpent(ctx context.Context, of wire.Session) error {
	spent, err := s.enforce(ctx, of.ID)
	if err == nil && spent != nil {
		err = s.stop(ctx, of.ID, *spent)
	}
	return err
}

// enforce tells a session what it has to know of its budgets, and returns one that is spent.
func (s *Service) enforce(ctx context.Context, id string) (spent *limit, err error) {
	of, err := s.sessions.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	limits, unpriced, err := s.limitsOf(ctx, of)
	for _, l := range limits {
		about := fmt.Sprint(l.id, " ", l.usd)
		switch {
		case l.spent():
			spent = &l
			err = errors.Join(err, s.tellOnce(ctx, id, CodeBudgetSpent, about, fmt.Sprintf("Out of budget: %s. Turns wait until you raise it with `%s`.", l, l.fix)))
		case l.used >= warnAt*l.usd:
			err = errors.Join(err, s.tellOnce(ctx, id, CodeBudgetWarning, about, fmt.Sprintf("Warning: %s, which is over 80%%.", l)))
		}
		if unpriced {
			err = errors.Join(err, s.tellOnce(ctx, id, CodeBudgetUnenforced, about, fmt.Sprintf(
				"This session has used a model that has no price, so %s cannot be enforced for it. Add the model under [prices] in config.toml, and run `agentd restart`.", l.name)))
		}
	}
	return spent, err
}

func (s *Service) tellOnce(ctx context.Context, id, code, about, text string) error {
	notice := code + " " + about
	return s.sessions.Edit(ctx, id, func(d session.Draft) error {
		told, err := store.Get(context.WithoutCancel(ctx), s.db, func(tx *store.Tx) (bool, error) { return tx.HasBudgetNotice(id, notice) })
		if err == nil && !told {
			d.Add(providers.Entry{Type: providers.System, Code: code, Content: text})
			d.Also(func(tx *store.Tx) error { return tx.AddBudgetNotice(id, notice) })
		}
		return err
	})
}
