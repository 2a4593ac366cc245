# The collector alone, static and not as root. See docs/install.md.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY . .
# ocb runs here, so it is built before the target platform is set.
RUN make _build/tools/builder
ARG TARGETOS TARGETARCH
RUN GOOS=$TARGETOS GOARCH=$TARGETARCH make build && mkdir /storage

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/_build/otelcol-kafkalag /src/LICENSE /
COPY --from=build /src/deploy/collector/ /etc/otelcol-kafkalag/
COPY --from=build --chown=65532:65532 /storage /var/lib/otelcol-kafkalag
ENV STORAGE_DIR=/var/lib/otelcol-kafkalag
VOLUME /var/lib/otelcol-kafkalag
USER 65532:65532
ENTRYPOINT ["/otelcol-kafkalag"]
CMD ["--config", "/etc/otelcol-kafkalag/direct.yaml"]
