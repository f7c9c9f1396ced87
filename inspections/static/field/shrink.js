// Reading a photo, and making it small enough to send over a poor signal.
const LONGEST_SIDE = 1600;
const QUALITY = 0.8;

/** Resolves to undefined if the browser cannot read it. Unlike an old Safari's bitmap, an `<img>` is turned upright. */
export async function imageOf(file) {
    const image = new Image();
    image.src = URL.createObjectURL(file);
    const isRead = await new Promise((resolve) => {
        image.onload = () => resolve(true);
        image.onerror = () => resolve(false);
    });
    URL.revokeObjectURL(image.src);
    return isRead ? image : undefined;
}

export async function smaller(image) {
    const scale = Math.min(1, LONGEST_SIDE / Math.max(image.width, image.height));
    const canvas = document.createElement("canvas");
    canvas.width = Math.max(1, Math.round(image.width * scale));
    canvas.height = Math.max(1, Math.round(image.height * scale));
    const context = canvas.getContext("2d");
    // JPEG has no transparency, and would show it as black.
    context.fillStyle = "white";
    context.fillRect(0, 0, canvas.width, canvas.height);
    // Hairline cracks vanish under the default resampling.
    context.imageSmoothingQuality = "high";
    context.drawImage(image, 0, 0, canvas.width, canvas.height);
    const blob = await new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", QUALITY));
    // Safari holds a canvas's memory long after it is dropped, and then refuses new ones.
    canvas.width = 0;
    return blob.arrayBuffer();
}

/** A JPEG's EXIF segment, which holds the camera's time and place and does not survive the canvas. */
export async function exifBlock(file) {
    const head = new DataView(await file.slice(0, 2 ** 18).arrayBuffer());
    const [APP1, EXIF] = [0xffe1, 0x45786966];
    for (let at = 2; at + 8 < head.byteLength && head.getUint8(at) === 0xff; at += 2 + head.getUint16(at + 2)) {
        if (head.getUint16(at) === APP1 && head.getUint32(at + 4) === EXIF) {
            return head.buffer.slice(at + 4, at + 2 + head.getUint16(at + 2));
        }
    }
    return undefined;
}
