package server

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"
)

func TestGatheredResponsesArriveWhole(t *testing.T) {
	text := bytes.Repeat([]byte("0123456789"), 100_000)
	web := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		size, _ := strconv.Atoi(r.URL.RawQuery)
		respondAtOnce(w, r, http.StatusOK, mediaText, text[:size])
	}))
	web.Listener, web.Config.ConnContext = gatheringListener{web.Listener}, withConn
	web.Start()
	defer web.Close()
	for _, size := range []int{0, httpBuffer - 1, httpBuffer, 1, httpBuffer + 1, 2 * httpBuffer, len(text), 10} {
		response, err := web.Client().Get(web.URL + "?" + strconv.Itoa(size))
		if err != nil {
			t.Fatal(err)
		}
		body, err := io.ReadAll(response.Body)
		response.Body.Close()
		if err != nil || !bytes.Equal(body, text[:size]) {
			t.Errorf("a body of %d bytes arrived as %d, with error %v", size, len(body), err)
		}
	}
}
