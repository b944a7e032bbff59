package builtin

import "agentd/providers"

// demoState is the variable that tells the demo agent its DemoDir.
const demoState = "AGENTD_DEMO_STATE"

// Footprint says what an agent needs of the user's machine. The scripted one speaks another's protocol, but has no use for its files.
func Footprint(protocol providers.Protocol, scripted bool, o providers.Options) providers.Footprint {
	if scripted {
		return providers.Footprint{Folders: []providers.Folder{{Path: o.Getenv(demoState), Conversations: true}}, Variables: []string{demoState}}
	}
	if confinable, ok := protocol.(providers.Confinable); ok {
		return confinable.Footprint(o)
	}
	return providers.Footprint{}
}
