package auth

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// writeCertificate makes a self-signed certificate for loopback.
func writeCertificate(files TLS) *x509.Certificate {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	signed := must(x509.CreateCertificate(rand.Reader, template, template, public, private))
	must(0, os.WriteFile(files.Cert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), 0o600))
	must(0, os.WriteFile(files.Key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(private))}), 0o600))
	return must(x509.ParseCertificate(signed))
}

func tlsFiles(t *testing.T) TLS {
	folder := t.TempDir()
	return TLS{Cert: filepath.Join(folder, "cert.pem"), Key: filepath.Join(folder, "key.pem")}
}

func TestLoginOverTLS(t *testing.T) {
	settings := &Settings{Keys: []Key{declared("ann", "doctor")}, TLS: new(tlsFiles(t))}
	if _, err := Listen("127.0.0.1:0", settings, nil); err == nil {
		t.Fatal("listening with no certificate")
	}
	roots := x509.NewCertPool()
	roots.AddCert(writeCertificate(*settings.TLS))
	listener := must(Listen("127.0.0.1:0", settings, nil))
	logins := openAt(t, "", settings)
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if caller, err := logins.Login(r.Context(), logins.CredentialsOf(r)); err != nil {
			Refuse(w, err)
		} else {
			must(io.WriteString(w, r.Proto+" "+caller.Name))
		}
	})}
	go func() { _ = server.Serve(listener) }()
	defer server.Close()

	browser := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}}
	for key, status := range map[string]int{"ann-secret": 200, "other": 401} {
		request := must(http.NewRequest(http.MethodGet, Scheme(settings)+"://"+listener.Addr().String(), nil))
		request.Header.Set("Authorization", "Bearer "+key)
		response, err := browser.Do(request)
		must(0, err)
		body := string(must(io.ReadAll(response.Body)))
		if response.Body.Close(); response.StatusCode != status || (status == 200) != (body == "HTTP/2.0 key:ann") {
			t.Errorf("%s: %s %s", key, response.Status, body)
		}
	}
}

func TestARenewedCertificateIsServedAndABrokenOneIsNot(t *testing.T) {
	served := &certificate{files: tlsFiles(t), log: slog.New(slog.DiscardHandler)}
	writeCertificate(served.files)
	must(0, served.load())
	renewed := writeCertificate(served.files)
	for range 2 {
		if served.read = (time.Time{}); !must(served.get(nil)).Leaf.Equal(renewed) {
			t.Error("another certificate is served")
		}
		must(0, os.WriteFile(served.files.Key, nil, 0o600))
	}
}
