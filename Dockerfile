FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN deploy/release /dist && tar -xzf /dist/*.tar.gz -C /dist --strip-components=1 && mkdir /dist/data

# It has the C library, certificates and time zones, and no shell.
FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /dist/lineage /usr/local/bin/lineage
COPY --from=build /dist/LICENSE /dist/inter-licence.txt /dist/dejavu-licence.txt /usr/share/doc/lineage/
COPY --from=build --chown=65532:65532 --chmod=700 /dist/data /var/lib/lineage
ENV LINEAGE_DATA=/var/lib/lineage LINEAGE_LISTEN=0.0.0.0:7644
VOLUME /var/lib/lineage
EXPOSE 7644
ENTRYPOINT ["/usr/local/bin/lineage"]
CMD ["serve"]
