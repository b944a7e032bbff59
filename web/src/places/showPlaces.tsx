import { openDialog } from "../ui/Dialog";
import { attempt } from "../ui/toast";

export const showPlaces = () =>
  attempt(import("./PlaceList").then(({ default: PlaceList }) => openDialog(<PlaceList />)));
