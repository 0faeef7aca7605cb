#!/bin/sh
# Unpack Debian 12's MediaWiki and PHP for the tests. Installing them would also bring in Apache.
set -eu
target="${REGOLD_TEST_PROGRAMS:-$HOME/.cache/regold-tests}/mediawiki"
[ -f "$target/php.ini" ] && exit 0

rm -rf "$target"
mkdir -p "$target/cache"
cd "$target"
download() {
    apt-get -qq download mediawiki mediawiki-classes php8.2-cli php8.2-common php8.2-intl php8.2-mbstring \
        php8.2-opcache php8.2-sqlite3 php8.2-xml
}
download || { apt-get -qq update && download; }
for package in *.deb; do dpkg -x "$package" . && rm "$package"; done

code=usr/share/mediawiki
rm "$code/LocalSettings.php" "$code/extensions" "$code/images" "$code/config"
ln -s extensions-core "$code/extensions"
mkdir "$code/images"
sed -i -E "s#/var/(cache|log)/mediawiki#$target/cache#" "$code/includes/PlatformSettings.php"
{
    printf '%s\n' "extension_dir=$(echo "$target"/usr/lib/php/2*)" zend_extension=opcache display_errors=stderr
    printf 'extension=%s\n' ctype fileinfo iconv intl mbstring pdo pdo_sqlite sqlite3 xml dom simplexml xmlreader \
        xmlwriter tokenizer posix calendar
} > php.ini.partial
usr/bin/php8.2 -c php.ini.partial --version
mv php.ini.partial php.ini
