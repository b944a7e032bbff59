// Package bench measures the built binary under load from the demo agent, on Linux.
// scripts/bench runs it and prints the table; docs/performance.md says what the rows mean.
//
// Each benchmark is one scenario, meant for -benchtime=1x. It fails if anything is lost, but never
// for being slow. CPU and memory are those of the daemon's process. AGENTD_BENCH_SCALE multiplies
// the size of the work.
package bench
