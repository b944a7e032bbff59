package xslices_test

import (
	"slices"
	"strconv"
	"testing"

	"agentd/xslices"
)

func odd(n int) bool { return n%2 == 1 }

func TestOrderIsKeptAndInputUntouched(t *testing.T) {
	numbers := []int{3, 2, 1}
	got := xslices.Map(xslices.Filter(numbers, odd), strconv.Itoa)
	if !slices.Equal(got, []string{"3", "1"}) || !slices.Equal(numbers, []int{3, 2, 1}) {
		t.Errorf("got %q, and the input is now %v", got, numbers)
	}
}

func TestNoResultIsNil(t *testing.T) {
	if xslices.Map(nil, strconv.Itoa) == nil || xslices.Filter(nil, odd) == nil {
		t.Error("an empty result is nil")
	}
}
