package keeper

import "time"

type state int

const (
	running  state = iota // the agent lives and may go on
	stopping              // the agent has had SIGTERM
	clearing              // the agent is gone, and what it left behind has had SIGTERM
	killing               // the grace is over, and whoever is found is killed
	ended
)

type event int

const (
	stopAsked   event = iota // by the daemon, or by a signal
	orphaned                 // no daemon came, and the agent is quiet
	agentExited              // its descendants may live on
	survivors                // a look at the tree found some
	treeGone                 // a look at the tree found none
	timeUp                   // the grace, or the time for killing, is over
)

type effect int

const (
	nothing       effect = iota
	stopAgent            // SIGTERM to the agent, which ends its commands in its own way; starts the grace
	abandonAgent         // the same, for another reason
	stopLeftovers        // SIGTERM to the tree; starts the grace, unless it has begun
	startKilling         // SIGKILL to the tree; starts the time for killing
	killAgain            // for those that were forked in the meantime
	giveUp               // on processes that cannot be killed
)

// step decides what a keeper does next.
func step(s state, ev event) (state, effect) {
	switch {
	case s == running && ev == stopAsked:
		return stopping, stopAgent
	case s == running && ev == orphaned:
		return stopping, abandonAgent
	case (s == running || s == stopping) && ev == agentExited:
		return clearing, stopLeftovers
	case (s == stopping || s == clearing) && ev == timeUp:
		return killing, startKilling
	case (s == clearing || s == killing) && ev == treeGone:
		return ended, nothing
	case s == killing && ev == survivors:
		return killing, killAgain
	case s == killing && ev == timeUp:
		return ended, giveUp
	}
	return s, nothing // repeated requests and late timers are harmless
}

// longestSilence is how long a working agent may write nothing, in a slow build for example.
const longestSilence = 10 * time.Minute

// orphanDelay says how much longer to keep an agent that has had no daemon for
// orphanAfter, and has written nothing for silent. Zero means that it is quiet.
func orphanDelay(orphanAfter, silent time.Duration) time.Duration {
	return max(0, min(orphanAfter, longestSilence)-max(0, silent))
}
