package api

import (
	"agentd/daemon/wire/route"
)

func queueRoutes(r *router) {
	handle(r, route.GetQueue, byID(r.Queue.Get))
	handle(r, route.UpdateQueue, withBody(r.Queue.Update))
}
