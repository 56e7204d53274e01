package restapi_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"qis/internal/e2e/harness"
	"qis/internal/gateway"
)

func sales(t *testing.T, rows string) gateway.Source {
	return harness.NewSQLite(t, "CREATE TABLE sale (id INTEGER PRIMARY KEY, pet int); INSERT INTO sale VALUES "+rows).Connect("db")
}

const (
	saleLink = "links: [{from: db.sale.pet, to: s.pets.id, name: sold, reverse: sales}]"
	joined   = `SELECT p.name FROM s.pets p JOIN db.sale x ON x.pet = p.id ORDER BY x.id`
)

func TestAJoinAsksForEachKeyOnce(t *testing.T) {
	for name, list := range map[string]string{"with a list": get("/pets", listOf(thing)), "with none": ""} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, "/pets/1", `{"id": 1, "name": "Rex"}`, "/pets/2", `{"data": {"id": 2, "name": "Tom"}}`)
			s.document(list + get("/pets/{pet_id}", thing))
			c := s.openWith("openapi: ORIGIN/doc", saleLink, sales(t, "(1, 2), (2, 1), (3, 9), (4, 2), (5, NULL)"))
			c.Expect(`{ db_sale { sold { name } } }`,
				`{"db_sale": [{"sold": {"name": "Tom"}}, {"sold": {"name": "Rex"}}, {"sold": null}, {"sold": {"name": "Tom"}}, {"sold": null}]}`)
			s.expectAsked("/pets/1", "/pets/2", "/pets/9")
			c.ExpectRowsOf(joined, `[{"name": "Tom"}, {"name": "Rex"}, {"name": "Tom"}]`)
			s.expectAsked("/pets/1", "/pets/2", "/pets/9")
			if list == "" {
				expectFailure(c, `{ s_pets { id } }`, "UNSUPPORTED", "by their key")
			}
		})
	}
}

func TestAJoinWithManyRowsOfFewKeysReadsNoList(t *testing.T) {
	s := serve(t, "/pets", oneRow, "/pets/1", `{"id": 1}`)
	c := s.openWith(`endpoints: {pets: {path: /pets, key: id, by_key: "/pets/{id}"}}`, "", sales(t, strings.Repeat("(NULL, 1), ", 2999)+"(NULL, 2)"))
	c.ExpectRowsOf(`SELECT count(*) AS n FROM s.pets p JOIN db.sale x ON x.pet = p.id`, `[{"n": 2999}]`)
	s.expectAsked("/pets/1", "/pets/2")
}

func TestAPathThatNamesNoMemberGivesNoKey(t *testing.T) {
	c := serve(t).documented(get("/users", listOf(thing))+get("/users/{username}", thing)+get("/toys", listOf(thing))+get("/toys/{ownerId}", thing)+
		get("/tags", listOf(thing))+get("/tags/{tag_name}", thing), "")
	roots := c.LoadedSchema().Query.Fields
	if roots.ForName("s_users_by_pk") != nil || roots.ForName("s_toys_by_pk") != nil || roots.ForName("s_tags_by_pk").Arguments.ForName("name") == nil {
		t.Error("only tags should have a key, which is name")
	}
}

func TestKeysGoInBatchesWhereTheServiceTakesAList(t *testing.T) {
	s := serve(t, "/pets", `[{"id": 1, "name": "Rex"}, {"id": 2, "name": "Tom"}, {"id": 3, "name": "Kit"}]`) // it overlooks the filter
	s.document(get("/pets", listOf(thing), "{name: ids, in: query, explode: false, schema: {type: array, maxItems: 2, items: {type: integer}}}") + get("/pets/{id}", thing))
	c := s.openWith("openapi: ORIGIN/doc", saleLink, sales(t, "(1, 3), (2, 9), (3, 1)"))
	c.ExpectRowsOf(joined, `[{"name": "Kit"}, {"name": "Rex"}]`)
	s.expectAsked("/pets?ids=3%2C9", "/pets?ids=1")
}

func TestLookupsKeepToTheConcurrency(t *testing.T) {
	s := serve(t, "/pets", `[{"id": 1}]`)
	var running, most atomic.Int32
	var rows []string
	for id := range 30 {
		rows = append(rows, fmt.Sprintf("(%d, %[1]d)", id))
		s.handle(fmt.Sprint("/pets/", id), func(w http.ResponseWriter, _ *http.Request) {
			now := running.Add(1)
			for seen := most.Load(); now > seen && !most.CompareAndSwap(seen, now); {
				seen = most.Load()
			}
			time.Sleep(10 * time.Millisecond)
			running.Add(-1)
			fmt.Fprintf(w, `{"id": %d}`, id)
		})
	}
	c := s.openWith(`concurrency: 3, endpoints: {pets: {path: /pets, key: id, by_key: "/pets/{id}"}}`, "", sales(t, strings.Join(rows, ",")))
	c.ExpectRowsOf(`SELECT count(*) AS n FROM db.sale x JOIN s.pets p ON x.pet = p.id`, `[{"n": 30}]`)
	if got := most.Load(); got < 2 || got > 3 {
		t.Errorf("%d requests ran at once, want up to 3", got)
	}
}

func TestOnlyFiltersThatMeanTheSameAreSent(t *testing.T) {
	const labels = "{type: string, enum: [new, sold]}"
	s := serve(t, "/t", `[{"name": "a", "status": "new", "state": "new", "shop_id": 1}, {"name": "b", "status": "sold", "state": "sold", "shop_id": 2}]`)
	c := s.documented(get("/t", listOf("{properties: {name: "+text+", status: "+labels+", state: "+labels+", shop_id: "+integer+"}}"),
		inQuery("name", text), inQuery("status", labels), inQuery("state", "{type: string, enum: [new, sold], default: new}"), inQuery("shop_id", integer)), "")
	for where, asked := range map[string]string{
		`{name: {_eq: "b"}}`: "/t", `{state: {_eq: "sold"}}`: "/t", `{status: {_in: ["sold", "lost"]}}`: "/t", `{shop_id: {_gt: 1}}`: "/t",
		`{status: {_eq: "sold"}, shop_id: {_eq: 2}}`: "/t?shop_id=2&status=sold", `{_or: [{status: {_eq: "sold"}}, {shop_id: {_eq: 3}}]}`: "/t",
	} {
		c.Expect(`{ s_t(where: `+where+`) { name } }`, `{"s_t": [{"name": "b"}]}`)
		s.expectAsked(asked)
	}
}

func TestAKeyOrFilterThatTheRowsLackIsReported(t *testing.T) {
	c := serve(t, "/t", oneRow).open("endpoints: {t: {path: /t, filters: [colour]}, u: {path: /t, key: code}}")
	expectText(t, problems(c), `no "colour", which is named under filters`, `no "code", which is named under key`)
	c.Expect(readAll, oneAnswer)
}

func TestValuesAreEscaped(t *testing.T) {
	s := serve(t, "/t", `[{"id": "..", "tag": "a,b"}, {"id": "x/y", "tag": ""}, {"id": "", "tag": "c"}]`, "/t/a%20%3F%23%25", `{"id": "a ?#%", "tag": "c"}`)
	c := s.open(`endpoints: {t: {path: /t, key: id, by_key: "/t/{id}", filters: {tag: {list: comma}}}}`)
	for id, asked := range map[string]string{"a ?#%": "/t/a%20%3F%23%25", "..": "/t", "x/y": "/t", "": "/t"} {
		c.Expect(fmt.Sprintf(`{ s_t_by_pk(id: %q) { id } }`, id), fmt.Sprintf(`{"s_t_by_pk": {"id": %q}}`, id))
		s.expectAsked(asked)
	}
	c.Expect(`{ s_t(where: {tag: {_in: ["c", "d&e=+ f"]}}) { id } }`, `{"s_t": [{"id": ""}]}`)
	s.expectAsked("/t?tag=c%2Cd%26e%3D%2B%20f")
	c.Expect(`{ s_t(where: {tag: {_eq: "a,b"}}) { id } }`, `{"s_t": [{"id": ".."}]}`)
	s.expectAsked("/t")
}

func TestTheListDecidesWhereALookupDiffers(t *testing.T) {
	s := serve(t, "/t", `[{"id": 1, "rank": 5}, {"id": 2, "rank": 6}]`, "/t/1", `{"id": 1}`, "/t/2", `{"id": 1, "rank": 5}`)
	c := s.open(`endpoints: {t: {path: /t, key: id, by_key: "/t/{id}"}}`)
	c.Expect(`{ a: s_t_by_pk(id: 1) { rank } b: s_t_by_pk(id: 2) { rank } }`, `{"a": {"rank": 5}, "b": {"rank": 6}}`)
}
