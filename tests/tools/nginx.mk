TEST_TOOLS += nginx

.PHONY: nginx
nginx:
	tests/tools/need nginx nginx-light
