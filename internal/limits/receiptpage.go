package limits

// PageBytes bounds a page that holds a receipt, in base64, and the run as a browser saved it.
const PageBytes = 2 * ReceiptBytes
