//go:build !crashpoints

// Package crash lets a test kill the daemon at any step that changes a repository.
// Only a build with the tag crashpoints has that power.
package crash

// Point marks a place between two such steps.
func Point() {}
