package providers

// LoginProber is a Protocol whose agents can say whether they are logged in, without calling a model.
type LoginProber interface {
	LoginProbe() LoginProbe
}

// LoginProbe is how to ask.
type LoginProbe struct {
	Args  []string // appended to the agent's command
	Input string   // written to its stdin, which then stays open
	// Verdict reads one line of its stdout. The first line that is known decides.
	Verdict func(line []byte) (loggedIn, known bool)
	Fix     string // how to log in
}
