package continual_test

import (
	"fmt"
	"testing"
	"time"
)

// setFeatures leaves the role watcher its rows, and gives it just some features.
func (l *lab) setFeatures(features string) {
	l.t.Helper()
	l.expect(`mutation { qisSaveRole(name: "watcher", features: [` + features + `], tables: [{table: "north.frog", rows: "seen_by = :sub"}]) { name } }`)
}

func (l *lab) lacks(feature, mutation string) {
	l.t.Helper()
	l.expect(`mutation { `+mutation+` { __typename } }`, "FORBIDDEN", "lacks the feature "+feature)
}

func TestARoleHasNoFeatureUntilItIsGranted(t *testing.T) {
	root := newLab(t)
	ann, _ := root.watchers()
	hook := root.hookTo(newReceiver(t))
	const save, background = `qisSaveContinualQuery(name: "q", ` + sightings, `qisRunInBackground(graphql: "{ north_frog { id } }"`

	root.setFeatures("")
	ann.expect(`{ qis { me { features } webhookHosts } }`, `{"me":{"features":[]},"webhookHosts":[]}`)
	ann.lacks("continual", save+`)`)
	ann.lacks("continual", background+`)`)
	ann.lacks("boards", `qisSaveBoard(title: "B")`)
	ann.expect(`{ qis { previewBoard(panels: []) { name } } }`, "lacks the feature boards")

	root.setFeatures("CONTINUAL, BOARDS")
	ann.lacks("webhooks", save+hook+`)`)
	ann.lacks("webhooks", background+hook+`)`)
	ann.save(sightings)
	ann.lacks("sharing", fmt.Sprintf(`qisShareBoard(id: %q)`, ann.board(rowsPanel)))
	root.expect(`{ qis { backgroundQueries { name } boards { shared } } }`, `{"backgroundQueries":[],"boards":[{"shared":false}]}`)
}

func TestFeaturesAreInherited(t *testing.T) {
	root := newLab(t)
	root.setFeatures("BOARDS")
	root.expect(`mutation { qisSaveRole(name: "heir", inherits: ["watcher"], features: [CONTINUAL]) { features } }`, `["CONTINUAL"]`)
	root.token("ann", "heir", nil).expect(`{ qis { me { features } } }`, `["CONTINUAL","BOARDS"]`)
	root.token("cy", "curator", nil).expect(`{ qis { me { features } } }`, `["CONTINUAL","BOARDS","SHARING","WEBHOOKS"]`)
}

func TestSavedWorkOutlastsItsFeature(t *testing.T) {
	root := newLab(t)
	ann, _ := root.watchers()
	receiver := newReceiver(t)
	ann.save(sightings + root.hookTo(receiver))
	id := ann.board(rowsPanel)
	link := ann.share(id)
	rename := fmt.Sprintf(`qisSaveBoard(id: %q, title: "Toads")`, id)

	root.setFeatures("CONTINUAL, BOARDS")
	ann.lacks("sharing", rename)
	ann.lacks("webhooks", `qisRunContinualQuery(name: "q")`)
	root.setFeatures("")
	ann.lacks("boards", rename)
	for _, verb := range []string{"Run", "Resume"} {
		ann.lacks("continual", `qis`+verb+`ContinualQuery(name: "q")`)
	}

	root.exec("north", `INSERT INTO frog VALUES (3, 'bull', 'ann', 'new')`)
	root.pass(time.Hour)
	receiver.got(t, 1, 2)
	ann.shows("history { rowCount }", `{"history":[{"rowCount":2},{"rowCount":1}]}`)
	ann.expect(`{ qis { boards { contents { sheet { rows } } } } }`, "bull")
	root.guest(link).expect(sharedRows(link), "bull")
	ann.expect(fmt.Sprintf(`mutation {
		qisPauseContinualQuery(name: "q") { name } qisRevokeBoard(id: %q) { id } qisDeleteBoard(id: %[1]q) qisDeleteContinualQuery(name: "q")
	}`, id))
}
