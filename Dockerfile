FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X qis/internal/cli.release=$VERSION" -o /out/qis . \
 && mkdir -p /out/data && mkdir -m 1777 /out/tmp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build --chown=65532:65532 /out/ /
USER 65532:65532
# qis.yaml goes here, and must set up auth: without it qis listens on loopback only.
WORKDIR /data
VOLUME /data
EXPOSE 4000
ENTRYPOINT ["/qis"]
CMD ["serve", "--listen", "0.0.0.0:4000"]
