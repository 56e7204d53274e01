package sources

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"io/fs"
	"net"
	"regexp"
	"syscall"
)

// loginRefused matches what the drivers, and servers over HTTP, say of a wrong user, password or key.
var loginRefused = regexp.MustCompile(`SQLSTATE 28|Error 104[45]\b|\b40[13] (Unauthorized|Forbidden)`)

// databaseMissing matches PostgreSQL's and MySQL's codes for a database that is not there.
var databaseMissing = regexp.MustCompile(`SQLSTATE 3D000|Error 1049\b`)

// Diagnose says in plain words why a source cannot be read. It is empty where the error's own text is all that there is to say.
func Diagnose(err error) string {
	if err == nil {
		return ""
	}
	_, unknownHost := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	network, isNetwork := errors.AsType[net.Error](err)
	switch {
	case loginRefused.MatchString(err.Error()):
		return "It refused the login. Check the user and the password or key."
	case databaseMissing.MatchString(err.Error()):
		return "The server has no database of that name."
	case unknownHost:
		return "Its host's name cannot be found."
	case untrusted:
		return "Its certificate is not trusted."
	case errors.Is(err, syscall.ECONNREFUSED):
		return "Nothing listens at its address. Check the host and the port, and that the server runs."
	case errors.Is(err, syscall.EHOSTUNREACH), errors.Is(err, syscall.ENETUNREACH):
		return "Its host cannot be reached from here."
	case errors.Is(err, context.DeadlineExceeded), isNetwork && network.Timeout():
		return "It does not answer in time."
	case errors.Is(err, syscall.ECONNRESET), isNetwork && errors.Is(err, io.EOF):
		return "It closed the connection."
	case errors.Is(err, fs.ErrNotExist):
		return "Its file is not there."
	case errors.Is(err, fs.ErrPermission), FailureOf(err) == Denied:
		return "qis is not permitted to read it."
	}
	return ""
}
