package board

import "testing"

func TestOverlap(t *testing.T) {
	for _, tt := range []struct {
		a, b string
		want bool
	}{
		{"cart.go", "cart.go", true},
		{"cart.go", "tax.go", false},
		{"src", "src/cart.go", true},
		{"src", "src2/cart.go", false},
		{"*.go", "cart.go", true},
		{"*.go", "src/cart.go", false},
		{"**/*.go", "src/deep/cart.go", true},
		{"src/*_test.go", "src/cart*", true},
		{"src/*.go", "src/*.ts", false},
		{"{api,web}/**", "web/index.html", true},
		{"a/**/x?.go", "a/b/*1.go", true},
		{"a/**/b", "a/b", true},
		{"a*b", "a", false},
		{"{api,web}/**", "docs/**", false},
		{"pages/[id].tsx", "pages/[id].tsx", true},
		{"pages/[id].tsx", "pages/i.tsx", false},
	} {
		if a, b := patternOf(tt.a), patternOf(tt.b); overlap(a, b) != tt.want || overlap(b, a) != tt.want {
			t.Errorf("whether %s and %s overlap should be %v, either way round", tt.a, tt.b, tt.want)
		}
	}
}
