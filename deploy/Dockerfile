# docker build -t shaped -f deploy/Dockerfile .
FROM debian:12-slim AS build
WORKDIR /source
COPY dev ./
RUN ./dev install build
COPY . .
# The program, the shared libraries that it loads, and their licences.
RUN ./dev build shaped \
 && install -Ds build/shaped /image/usr/bin/shaped \
 && ldd build/shaped | grep -o '/[^ ]*' | xargs cp --parents --dereference -t /image \
 && for package in libc6 libcjson1 libuv1 zlib1g libnanopb-dev libxxhash-dev node-llhttp; do \
        cp --parents "/usr/share/doc/$package/copyright" /image || exit; \
    done \
 && install -Dm644 LICENSE /image/usr/share/doc/shaped/copyright \
 && mkdir /image/work

# For CI systems that run their steps in the image's own shell: --target shell.
FROM debian:12-slim AS shell
RUN apt-get update \
 && apt-get install -y --no-install-recommends libcjson1 libuv1 \
 && rm -r /var/lib/apt/lists
COPY --from=build /image/usr/bin/shaped /usr/bin/
USER 65532:65532

FROM scratch
COPY --from=build /image /
USER 65532:65532
WORKDIR /work
ENV SHAPED_LISTEN=0.0.0.0:8719
EXPOSE 8719
HEALTHCHECK --interval=10s --timeout=5s CMD ["/usr/bin/shaped", "health"]
ENTRYPOINT ["/usr/bin/shaped"]
CMD ["serve"]
