package notify

import (
	"cmp"
	"net/url"
	"strings"

	"agentd/daemon/config"
	"agentd/daemon/wire"
	"agentd/daemon/wire/quote"
	"agentd/lazy"
)

// payload is a notification in the form that a service takes.
type payload struct {
	contentType string
	body        string
	query       url.Values // joins that of the webhook's address
}

var formats = map[string]func(Notification) payload{
	config.FormatJSON:    func(n Notification) payload { return jsonPayload(string(n.json())) },
	config.FormatSlack:   forSlack,
	config.FormatDiscord: forDiscord,
	config.FormatNtfy:    forNtfy,
}

type object = map[string]any

func jsonPayload(body string) payload { return payload{contentType: "application/json", body: body} }

func forSlack(n Notification) payload {
	const maxHeader, maxSection = 150, 3000
	block := func(kind, text string, limit int) object {
		return object{"type": kind, "text": object{"type": "plain_text", "text": fit(text, limit, chatEscapes.Replace), "emoji": false}}
	}
	blocks := []object{block("header", n.Title, maxHeader)}
	if strings.TrimSpace(n.Message) != "" { // an empty text is refused
		blocks = append(blocks, block("section", n.Message, maxSection))
	}
	link := object{"type": "mrkdwn", "text": "<" + chatEscapes.Replace(n.URL) + "|Open in agentd>", "verbatim": true}
	return jsonPayload(wire.EncodeString(object{
		"blocks": append(blocks, object{"type": "context", "elements": []object{link}}),
		"text":   fit(n.Title+"\n"+n.Message, maxSection, forChat), // for a phone's lock screen
		"mrkdwn": false, "unfurl_links": false, "unfurl_media": false,
	}))
}

var (
	discordMarkup = lazy.Regexp("[\\\\*_~`|<>#+\\-[\\]@:]")
	discordList   = lazy.Regexp(`(?m)^(\s*\d+)\.`)
)

func discordEscape(text string) string {
	return discordList().ReplaceAllString(discordMarkup().ReplaceAllString(text, `\$0`), `$1\.`)
}

// forDiscord uses no embed, whose link must have a host of the kind that the public internet has.
func forDiscord(n Notification) payload {
	const maxTitle, maxContent, suppressEmbeds = 300, 2000, 1 << 2
	head, link := "**"+fit(n.Title, maxTitle, discordEscape)+"**\n", "\n<"+n.URL+">"
	return jsonPayload(wire.EncodeString(object{
		"content":          head + fit(n.Message, maxContent-len(head)-len(link), discordEscape) + link,
		"allowed_mentions": object{"parse": []string{}},
		"flags":            suppressEmbeds,
	}))
}

// forNtfy puts the title in the query, since ntfy would decode what looks like an encoded word in a header.
func forNtfy(n Notification) payload {
	const maxTitle, maxBody = 250, 3000 // a body of 4096 bytes becomes an attachment, and a push message holds 4000 in all
	title := fit(n.Title, maxTitle, strings.Clone)
	return payload{
		contentType: "text/plain; charset=utf-8",
		body:        cmp.Or(fit(strings.TrimSpace(n.Message), maxBody, strings.Clone), title),
		query:       url.Values{"title": {title}, "click": {n.URL}},
	}
}

// fit cuts text so that it has at most limit bytes once it is escaped. It never cuts an escape in two.
func fit(text string, limit int, escape func(string) string) string {
	for chars := limit; chars > 0; chars = chars * 9 / 10 {
		if escaped := escape(quote.Excerpt(text, chars)); len(escaped) <= limit {
			return escaped
		}
	}
	return ""
}
