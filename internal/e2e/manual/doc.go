// Package manual tests README.md and docs/: it runs their examples against the command, and follows their links.
//
// Each page runs from top to bottom in a folder of its own, which holds the demo and testdata/fixture.txtar.
// Its qis.yaml starts as the fixture's given/PAGE.yaml, or else as the demo's.
//
//	yaml     is added to qis.yaml, and all that it declares must be healthy
//	graphql  is sent to a server; each operation must find something, with no error or notice
//	sql      is run by qis query, and must find rows
//	xml      is imported and run, if it is a stored query
//	sh       runs in the page's shell; it must succeed, and meet just the codes that it names.
//	         A json or text block right after it is what it must print.
//
// A comment on the line above an example changes that:
//
//	<!-- not run: REASON -->   it is another program's, or needs an outside server
//	<!-- alone -->             YAML that later examples go without, and that is never served
//	<!-- exit 1 -->            the shell example's exit code
//	<!-- with NAME=VALUE… -->  the parameters of SQL
package manual
