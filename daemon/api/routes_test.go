package api

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestEveryDeclaredRouteIsServed(t *testing.T) {
	document, err := OpenAPI()
	files, _ := filepath.Glob("../wire/route/*.go")
	if err != nil || len(files) == 0 {
		t.Fatal(err, files)
	}
	declaration := regexp.MustCompile(`= declare\[.*\]\("[^"]+", ("\w+")`)
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range declaration.FindAllStringSubmatch(string(source), -1) {
			if !strings.Contains(string(document), `"operationId": `+match[1]) {
				t.Errorf("%s declares %s, which nothing handles", file, match[1])
			}
		}
	}
}
