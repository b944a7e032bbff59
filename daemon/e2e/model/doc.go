// Package model is a scripted language model, enough to run the real agent CLIs offline.
//
// One loopback server speaks Anthropic's Messages API and OpenAI's Responses API. The last
// directive in the newest prompt picks the reply, and its argument runs to the end of the prompt.
// Replayed history and the context that a CLI injects are never obeyed.
//
//	@say TEXT          answer TEXT; a prompt with no directive gets "ok"
//	@stream N MS       N text deltas "w0 w1 ...", MS milliseconds apart
//	@hold GATE         stream "before", wait until GATE is released, stream " after"
//	@think TEXT        think TEXT, then answer "done"
//	@advise MODEL      answer "advised", and bill an advisor of that model too; Anthropic's API only
//	@recall WORD       "recall:yes" if WORD is elsewhere in the request, else "recall:no"
//	@fail STATUS       that HTTP error, on every retry too
//	@flake STATUS      the same, unless an earlier prompt of the conversation had it too
//
// These call a tool, in the form that the asking CLI knows, and answer "done" to its result:
//
//	@bash COMMAND      run a shell command
//	@escalate COMMAND  the same, asking to leave the sandbox if there is one
//	@job COMMAND       start it and leave it running
//	@write PATH TEXT   create a file
//	@ask QUESTION|A|B  ask a question with the options A and B
//	@plan TEXT         propose a plan
//	@todo A|B          start a to-do list
//	@agent say hi      start a sub-agent with the prompt "@say hi"; Codex needs gpt-6.1-sol for it
//	@tool NAME JSON    call any tool; a JSON list makes parallel calls, a string is free-form input
//
// "@then" chains directives: "@hold go @then @write a.txt hi @then @bash git add a.txt".
//
// Programs that cannot import the package steer it over HTTP:
//
//	GET  /control/requests        every request so far
//	GET  /control/gates/{gate}    returns once a reply has reached the gate
//	POST /control/gates/{gate}    releases the gate
package model
