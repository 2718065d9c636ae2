# Debian's launcher of Chromium reads this, with its own arguments in place.

# The updater fetches some components "on demand" at every start, whatever the policies and --disable-component-update
# say. That traffic would be reported as the server's, so it gets no host to ask.
CHROMIUM_FLAGS="$CHROMIUM_FLAGS --component-updater=url-source=about:blank"

# The address bar's pop-ups are web pages that load even with no window, and take more than half of a start.
# Chromium heeds only the last --disable-features, so they are added to each.
popups=WebUIOmniboxPopup,WebUIOmniboxAimPopup
CHROMIUM_FLAGS="--disable-features=$popups $CHROMIUM_FLAGS"
for given; do
	case $given in --disable-features=*) given=$given,$popups ;; esac
	shift
	set -- "$@" "$given"
done
