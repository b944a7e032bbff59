package remote_test

import (
	"testing"

	"agentd/daemon/system/git/remote"
)

func TestCanonicalURL(t *testing.T) {
	for want, spellings := range map[string][]string{
		"example.com/acme/shop": {
			"https://example.com/acme/shop", "https://example.com/acme/shop.git/", "http://me:secret@www.Example.com:8080/Acme/Shop.git",
			"git@example.com:acme/shop.git", "example.com:/acme/shop", "ssh://git@example.com:2222/acme/shop.git",
			"git://example.com/acme/shop", "git+ssh://git@example.com/acme/shop", " example.com/acme/shop\n", "https://example.com/acme/shop#main",
		},
		"/srv/shop": {"/srv/shop.git", "file:///srv/shop.git", "/srv/shop/.git"},
		"":          {""},
	} {
		for _, address := range spellings {
			if got := remote.CanonicalURL(address); got != want {
				t.Errorf("CanonicalURL(%q) = %q, want %q", address, got, want)
			}
		}
	}
}
