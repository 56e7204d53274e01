// Package simulation applies seeded sequences of real migrations to PostgreSQL, MariaDB and SQLite, while old
// clients and restricted roles use a real qis process over HTTP.
//
// The oracle shares no code with qis. Its model records which fact each column holds, and in what unit. The right
// answer to a request comes from reading the database directly, and converting to what the client was written for.
package simulation
